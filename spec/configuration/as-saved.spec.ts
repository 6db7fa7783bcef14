import { load, vfsOf } from '../support/configuration.js';
import { contentsOf } from '../support/trees.js';

const FILES = { 'Data/Café & Co/Textures/a.txt': 'a' };
const CLEAN = vfsOf(
  '  <FilesSource Type="HardDisk" Name="Café" Path="Data/Café &amp; Co" MountAt="in/here" Writable="false">',
  '    <DefinedPath Name="Textures" Path="Textures"/>',
  '  </FilesSource>',
);
const declared = (encoding, xml = CLEAN) => `<?xml version="1.0" encoding="${encoding}"?>\n${xml}`;
const utf16 = (text) => Buffer.from(text, 'utf16le');
const latin1 = (text) => Buffer.from(text, 'latin1');

test.each(
  Object.entries({
    clean: CLEAN,
    'with a byte-order mark': `\ufeff${declared('UTF-8')}`,
    'in UTF-16': utf16(`\ufeff${declared('UTF-16')}`),
    'in big-endian UTF-16': utf16(`\ufeff${CLEAN}`).swap16(),
    'in UTF-16 without a mark': utf16(CLEAN),
    'in big-endian UTF-16 without a mark': utf16(CLEAN).swap16(),
    'in UTF-16 that declares UTF-8': utf16(`\ufeff${declared('UTF-8')}`),
    'in UTF-8 that declares UTF-16': declared('utf-16'),
    'in declared Latin-1': latin1(declared('ISO-8859-1')),
    'in UTF-8 under an old declaration': declared('windows-1252'),
    'with CRLF': CLEAN.replaceAll('\n', '\r\n'),
    'with CR': CLEAN.replaceAll('\n', '\r'),
    'with blank lines above the declaration': `\n\n  ${declared('UTF-8')}\n\n`,
    'with comments': `<!-- it's <VFS> & more -->\n${CLEAN.replace('\n', '\n<!-- <FilesSource Type="X"/> -->')}<!-- end -->`,
    'with a style sheet': `<?xml-stylesheet href="a.xsl"?>${CLEAN}`,
    'in lower case': CLEAN.replace(/<\/?\w+|\w+=|HardDisk|Data/g, (word) => word.toLowerCase()),
    'in upper case': CLEAN.replace(/<\/?\w+|\w+=|HardDisk|false/g, (word) => word.toUpperCase()),
    'with backslashes': CLEAN.replace('Data/', '.\\Data\\').replace('in/here', '\\in\\here\\'),
    'with decomposed letters in the path': CLEAN.replace('/Café', '/Cafe\u0301'),
    'with character references': CLEAN.replace('é', '&#233;').replace('é', '&#xE9;'),
    'with a bare ampersand': CLEAN.replace('&amp;', '&'),
    'with entities of its own': `<!DOCTYPE VFS [<!ENTITY e "&#233;"><!ENTITY cafe "Caf&e;">]>${CLEAN.replaceAll('Café', '&cafe;')}`,
    'with single quotes': CLEAN.replaceAll('"', "'"),
    'with spaces around values': CLEAN.replace(/="([^"]*)"/g, ' = " $1\t"'),
    'with one attribute a line': CLEAN.replace(/ (\w+=)/g, '\n\t$1'),
    'with empty attributes': CLEAN.replace('Writable="false"', 'Writable="" Secret="" Include=""'),
    'with a default namespace': CLEAN.replace(
      '<VFS',
      '<VFS xmlns="urn:a" xmlns:xsi="urn:b" xsi:schemaLocation="a.xsd"',
    ),
    'with a namespace prefix': CLEAN.replace(/<\/?/g, '$&j:').replace('VFS', 'VFS xmlns:j="urn:a"'),
    'inside a larger file': `<Engine><Title a="&nbsp;">R&D<![CDATA[<VFS>]]></Title><Files>${CLEAN}</Files></Engine>`,
  }),
)('a configuration %s gives the same result', async (_, xml) => {
  const onWarning = jest.fn();
  const vfs = await load(xml, FILES, { onWarning });
  expect(vfs.sources.map(({ name, writable }) => [name, writable])).toEqual([['Café', false]]);
  expect(contentsOf(vfs)).toEqual({ 'in/here/Textures/a.txt': 'a' });
  expect(vfs.readFileSync('Textures:a.txt', 'utf8')).toBe('a');
  expect(onWarning).not.toHaveBeenCalled();
});

const named = (name) => vfsOf(`<FilesSource Type="Memory" Name="${name}"/>`);

test.each([
  ['windows-1252', '\x80\x9c', '€œ'],
  ['windows-1251', '\xcc\xee\xe4', 'Мод'],
  ['Shift_JIS', '\x83\x5c\x83\x74\x83\x67', 'ソフト'],
])('a file that declares %s is read in it', async (encoding, bytes, name) => {
  expect((await load(latin1(declared(encoding, named(bytes))))).sources[0].name).toBe(name);
});

test('an undeclared legacy file is read as Windows-1252, with a warning', async () => {
  const onWarning = jest.fn();
  expect((await load(latin1(named('Café')), {}, { onWarning })).sources[0].name).toBe('Café');
  expect(onWarning.mock.calls[0][0].message).toMatch(/game\.xml, line 2: the file is not UTF-8/);
});

test('values stay text, and are unescaped once', async () => {
  for (const [written, name] of [
    ['007', '007'],
    ['true', 'true'],
    ['a&amp;lt;b>', 'a&lt;b>'],
    ['$${X}', '${X}'],
  ]) {
    expect((await load(named(written))).sources[0].name).toBe(name);
  }
});

test.each([
  [
    'elements named as JavaScript names its own',
    '<Game><constructor/><prototype a="b">c</prototype><__proto__/>',
  ],
  ['a long entity', `<!DOCTYPE Game [<!ENTITY story "${'a'.repeat(20_000)}">]><Game>`],
  [
    'many entities',
    `<!DOCTYPE Game [${Array.from({ length: 2000 }, (_, at) => `<!ENTITY e${at} "a">`).join('')}]><Game>`,
  ],
])('the rest of a larger file may have %s', async (_, start) => {
  const vfs = await load(`${start}<VFS><FilesSource Type="Memory" Name="M"/></VFS></Game>`);
  expect(vfs.sources.map(({ name }) => name)).toEqual(['M']);
});
