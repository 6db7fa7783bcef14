import { load, vfsOf } from '../support/configuration.js';
import { KEY, failureOf } from '../support/trees.js';

const FILES = { 'assets/a.txt': 'a' };
const memory = (attributes = '', children = '') =>
  `<FilesSource Type="Memory" ${attributes}>${children}</FilesSource>`;

test.each([
  ['an unknown type', vfsOf('<FilesSource Type="HardDsik"/>'), 2, 'Did you mean "HardDisk"?'],
  ['no type', vfsOf('<FilesSource Tpye="Memory"/>'), 2, 'Did you mean "Type" for "Tpye"?'],
  ['an unknown attribute', vfsOf(memory('\nName="a"\nWriteable="true"')), 4, 'Did you mean "Writable"?'],
  [
    'a misspelt attribute that is needed',
    vfsOf('<FilesSource Type="Storage" Pth="a"/>'),
    2,
    'Did you mean "Path"?',
  ],
  ['an empty Path', vfsOf('<FilesSource Type="HardDisk" Path=" "/>'), 2, '"Path" is needed'],
  ['an attribute twice', vfsOf(memory('Name="a" name="b"')), 2, '"name" is given twice'],
  ['an unknown element', vfsOf('', '<FileSource/>'), 3, 'Did you mean "FilesSource"?'],
  ['a filter outside a source', vfsOf('<Filter Type="AES"/>'), 2, 'no element "Filter" for <VFS>'],
  ['a value as text', vfsOf(memory('', 'assets')), 2, 'stray text'],
  ['a value that is no boolean', vfsOf(memory('Optional="maybe"')), 2, 'It takes "true" or "false"'],
  ['an unknown platform', vfsOf(memory('Platform="wbe"')), 2, 'Did you mean "web"?'],
  ['an unknown filter', vfsOf(memory('', '\n<Filter Type="Defalte"/>')), 3, 'Did you mean "deflate"?'],
  [
    'an unknown filter option',
    vfsOf(memory('', '<Filter Type="Deflate" Levle="1"/>')),
    2,
    'Did you mean "Level"?',
  ],
  ['an option out of range', vfsOf(memory('', '<Filter Type="Deflate" Level="10"/>')), 2, 'from 1 up to 9'],
  ['a repeated name', vfsOf(memory('Name="A"'), memory('Name="a"')), 3, 'in line 2 is named "a" too'],
  [
    'a repeated defined path',
    vfsOf('<DefinedPath Name="A" Path="a"/>', '<DefinedPath Name="A" Path="b"/>'),
    3,
    'in line 2',
  ],
  ['a defined path without a folder', vfsOf('<DefinedPath Name="A"/>'), 2, '"Path" is needed'],
  [
    'a defined name with a colon',
    vfsOf(memory('', '\n<DefinedPath Name="A:" Path="a"/>')),
    3,
    'cannot name a path',
  ],
  ['a mount point outside the root', vfsOf(memory('MountAt="../up"')), 2, 'leaves the root'],
  ['a misspelt folder', vfsOf('<FilesSource Type="HardDisk" Path="asets"/>'), 2, /Did you mean ".*assets"\?/],
  ['a tilde', vfsOf('<FilesSource Type="HardDisk" Path="~/saves" Writable="true"/>'), 2, 'Write ${env:HOME}'],
  [
    'a variable as on Windows',
    vfsOf('<FilesSource Type="Mods" Path="assets; %APPDATA%\\mods" Optional="true"/>'),
    2,
    'Write ${env:APPDATA}',
  ],
  [
    'a variable without braces',
    vfsOf('<FilesSource Type="Mods" Path="assets"', 'LoadOrder="$USER_DATA/order.txt"/>'),
    3,
    'Write ${USER_DATA}.',
  ],
  ['a missing archive', vfsOf('<FilesSource Type="Storage" Path="base.jpak"/>'), 2, 'add Optional="true"'],
  ['a missing mods folder', vfsOf('<FilesSource Type="Mods" Path="assets;workshop"/>'), 2, 'workshop'],
  [
    'a folder as an archive',
    vfsOf('<FilesSource Type="Storage" Path="assets" Optional="true"/>'),
    2,
    'is a folder',
  ],
  ['a file as a folder', vfsOf('<FilesSource Type="HardDisk" Path="assets/a.txt"/>'), 2, 'is a file'],
  ['an unset variable', vfsOf(memory('Name="${USERDATA}"')), 2, 'Did you mean "USER_DATA"?'],
  [
    'an unset environment variable',
    vfsOf(memory('Name="${env:JADE_VFS_UNSET}"')),
    2,
    '"JADE_VFS_UNSET" is not set',
  ],
  ['an open variable', vfsOf(memory('Name="${A"')), 2, 'has no "}"'],
  ['a mismatched tag', vfsOf('<FilesSource Type="Memory">', ''), 4, 'opened in line 2'],
  [
    'an end that is cut off',
    '<VFS>\n<FilesSource Type="Memory">\n',
    2,
    "ends before 'FilesSource' is closed",
  ],
  ['curly quotes', vfsOf('<FilesSource Type=“Memory”/>'), 2, 'straight quotes'],
  ['a no-break space', vfsOf('<FilesSource\u00a0Type="Memory"/>'), 2, 'no-break space'],
  ['a tag without its end', vfsOf('<FilesSource Type="Memory"', memory()), 3, 'lacks its ">"'],
  ['an open comment', `${vfsOf(memory())}\n<!-- end`, 4, 'Comment is not closed'],
  ['an undeclared entity', vfsOf(memory('Name="&apm;"')), 2, 'Did you mean "amp"?'],
  ['a reference to no character', vfsOf(memory('Name="&#0;"')), 2, 'stands for no character'],
  [
    'an entity in itself',
    `<!DOCTYPE VFS [<!ENTITY a "&a;">]>${vfsOf(memory('Name="&a;"'))}`,
    2,
    'contains itself',
  ],
  [
    'an external entity',
    `\n<!DOCTYPE VFS [<!ENTITY a SYSTEM "assets/a.txt">]>${vfsOf()}`,
    2,
    'External entities',
  ],
  ['an unknown encoding', `<?xml version="1.0" encoding="klingon"?>${vfsOf()}`, 1, '"klingon" is not known'],
  ['no VFS', '\n<VSF/>', 2, 'Did you mean "VFS"'],
  ['two of VFS', `<Game>\n<VFS/>\n<VFS/></Game>`, 3, 'in line 2 already'],
  ['nothing in it', '', 1, 'empty'],
])('a configuration with %s is refused, with its file and line', async (_, xml, line, advice) => {
  for (const text of [xml, xml.replaceAll('\n', '\r\n')]) {
    const error = await failureOf(() => load(text, FILES));
    expect(error).toMatchObject({ name: 'VfsError', code: 'ERR_VFS_CONFIG' });
    expect(error.message).toContain(`game.xml, line ${line}: `);
    expect(error.message).toMatch(advice);
  }
});

test('a key in place of its name is refused, and not repeated', async () => {
  const { code, message } = await failureOf(() => load(vfsOf(memory(`Secret="${KEY}"`))));
  expect(code).toBe('ERR_VFS_CONFIG');
  expect(message).not.toContain(KEY.slice(4, 20));
});

test('control characters in a value do not reach the terminal', async () => {
  const { message } = await failureOf(() => load(vfsOf('<FilesSource Type="&#27;[2J"/>')));
  expect(message).toContain('"\\u001b[2J"');
});

test('a file past limits.configSize is refused', async () => {
  const error = await failureOf(() => load(vfsOf(memory()), {}, { limits: { configSize: 20 } }));
  expect(error).toMatchObject({ code: 'ERR_VFS_LIMIT', message: expect.stringContaining('game.xml') });
});

test.each(['lol', ''])('entities that multiply "%s" are held to the same limit', async (seed) => {
  const levels = Array.from(
    { length: 12 },
    (_, level) => `<!ENTITY e${level + 1} "${`&e${level};`.repeat(10)}">`,
  );
  const xml = `<!DOCTYPE VFS [<!ENTITY e0 "${seed}">${levels.join('')}]>${vfsOf(memory('Name="&e12;"'))}`;
  const error = await failureOf(() => load(xml, {}, { limits: { configSize: 50_000 } }));
  expect(error).toMatchObject({ code: 'ERR_VFS_LIMIT', message: expect.stringContaining('line 2') });
});

test.each([
  ['./~', '~'],
  ['~old', '~old'],
  ['${FOLDER}', '$data'],
])('the path %s is a folder, and no shell notation', async (path, folder) => {
  const xml = vfsOf(`<FilesSource Type="HardDisk" Path="${path}"/>`);
  const vfs = await load(xml, { [`${folder}/a.txt`]: 'a' }, { variables: { FOLDER: '$data' } });
  expect(vfs.getFiles('')).toEqual(['a.txt']);
});
