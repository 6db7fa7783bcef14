import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { diff, openProject, openStorage, pack } from '../../index.js';
import { KEY, contentsOf, failureOf, packed, tempFolder } from '../support/trees.js';

const ART = { 'art/a.txt': 'a', 'art/ui/b.txt': 'b', 'art/ui/b.psd': 'layers', 'more/a.txt': 'other a' };

function projectFile(project, files = {}) {
  const text = project.length === undefined ? JSON.stringify({ version: 1, ...project }) : project;
  return join(tempFolder({ ...ART, ...files, 'game.json': text }), 'game.json');
}

async function built(file, options = {}) {
  const { source, options: settings } = await openProject(file, options);
  try {
    return await openStorage(await packed(source, { ...settings, ...options }), options);
  } finally {
    await source.close();
  }
}

const filesOf = async (project, files = {}) => contentsOf(await built(projectFile(project, files)));

test('the first input that has a file wins, and exclusions apply to all', async () => {
  expect(await filesOf({ inputs: ['more', 'art'], exclude: '*.psd' })).toEqual({
    'a.txt': 'other a',
    'ui/b.txt': 'b',
  });
});

test('an input can be a part of an encrypted archive, put in a folder', async () => {
  const file = projectFile({ inputs: [{ path: 'old.jpak', from: 'ui', at: 'x\\y', include: '*.txt' }] });
  await pack(join(file, '../art'), join(file, '../old.jpak'), { secret: KEY });
  expect((await failureOf(() => openProject(file))).code).toBe('ERR_VFS_SECRET');
  expect(contentsOf(await built(file, { secret: KEY }))).toEqual({ 'x/y/b.txt': 'b' });
});

test('edits are made in order', async () => {
  const edits = [
    { move: 'ui', to: 'gfx/hud' },
    { delete: 'gfx/hud/b.psd' },
    { add: 'more/a.txt', to: 'gfx/hud/c.txt' },
    { move: 'a.txt', to: 'A.txt' },
    { add: 'more', to: 'gfx' },
    { folder: 'ui/empty' },
    { delete: 'long gone' },
  ];
  const archive = await built(projectFile({ inputs: ['art'], edits }));
  expect(contentsOf(archive)).toEqual({
    'A.txt': 'a',
    'gfx/a.txt': 'other a',
    'gfx/hud/b.txt': 'b',
    'gfx/hud/c.txt': 'other a',
  });
  expect(archive.list('ui').map(({ name }) => name)).toEqual(['empty']);
});

test('the paths of edits are literal, and tell apart names that differ only in case', async () => {
  const files = { 'odd/[ab].txt': '1', 'odd/a.txt': '2', 'odd/A.txt': '3', 'odd/{a,b}.txt': '4' };
  const edits = [{ delete: '[ab].txt' }, { delete: '{a,b}.txt' }, { move: 'a.txt', to: 'b.txt' }];
  expect(await filesOf({ inputs: ['odd'], edits }, files)).toEqual({ 'A.txt': '3', 'b.txt': '2' });
});

test('a project without edits packs to the bytes that its folder does, with the same warnings', async () => {
  const file = projectFile({ inputs: ['art'], output: 'art/out.jpak' }, { 'art/out.jpak': 'old' });
  symlinkSync('nowhere', join(file, '../art/link'));
  const { source, output } = await openProject(file);
  expect(output).toBe(join(file, '../art/out.jpak'));
  const warnings = [];
  const bytes = await packed(source, { onWarning: ({ path }) => warnings.push(path) });
  expect(bytes).toEqual(await packed(join(file, '../art'), { exclude: ['out.jpak'] }));
  expect(warnings).toEqual(['link']);
  await source.close();
});

test('a moved file knows where it comes from', async () => {
  const open = await openProject(projectFile({ inputs: 'art', edits: { move: 'ui/b.txt', to: 'c.txt' } }));
  const origin = open.originOf('c.txt');
  expect([origin.source.name, origin.path]).toEqual(['art', 'ui/b.txt']);
  await open.source.close();
});

test('what is missing is an error, unless the caller is lenient', async () => {
  const file = projectFile({
    inputs: ['gone', 'more'],
    edits: [{ add: 'gone.png', to: 'x.png' }, { folder: 'x' }, { move: 'a.txt', to: 'x' }],
  });
  expect((await failureOf(() => openProject(file))).message).toMatch(/inputs\[0\].*gone/);
  const warnings = [];
  const archive = await built(file, { lenient: true, onWarning: (warning) => warnings.push(warning) });
  expect(contentsOf(archive)).toEqual({ 'a.txt': 'other a' });
  expect(warnings).toHaveLength(3);
});

test('a file saved by Notepad reads the same', async () => {
  const file = projectFile({});
  const text = '\ufeff{\r\n"version": 1,\r\n"comment": "a\\nb",\r\n"inputs": ["art\\\\ui"]\r\n}';
  writeFileSync(file, Buffer.from(text, 'utf16le'));
  expect((await built(file)).getFiles()).toEqual(['b.psd', 'b.txt']);
});

test.each([
  [{ imputs: [] }, 'Did you mean "inputs"?'],
  [{ inputs: [{ path: 'art', att: 'x' }] }, 'inputs[0] has no field "att". Did you mean "at"?'],
  [{ inputs: [{ path: 'art', from: 'hud' }] }, 'no folder "hud"'],
  [{ filters: ['deflat'] }, 'Did you mean "deflate"?'],
  [{ rules: [{ pattern: '*', filters: [{ type: 'deflate', level: 12 }] }] }, 'rules[0].filters[0]'],
  [{ rules: [{ filters: [] }] }, 'needs a "pattern" or "paths"'],
  [{ password: 'x' }, 'cannot hold a secret'],
  [{ encrypt: 'false' }, 'true or false'],
  [{ version: 2, novelty: true }, 'Update jade-vfs'],
  [{ edits: [{ move: 'a' }] }, 'edits[0] must have'],
  [{ inputs: 'art', edits: [{ move: 'a.tx', to: 'b' }] }, 'Did you mean "a.txt"?'],
  [{ inputs: 'art', edits: [{ move: 'ui', to: 'ui/inner' }] }, 'into itself'],
  [{ inputs: 'art', edits: [{ move: 'a.txt', to: 'ui' }] }, 'the folder "ui" is in the way'],
  [{ edits: [{ folder: '../up' }] }, 'leaves the root'],
  ['{"inputs": []}', 'needs the field "version"'],
  ['{"version": 1,\n"inputs": ["art",]}', 'line 2: The JSON is not valid at `]}`. Remove the comma'],
  [
    '{"version": 1\n"inputs": []}',
    'line 2: The JSON is not valid at `"inputs": []}`. A comma or a colon is missing',
  ],
  ['{"version": 1,\n\n"inputs": ["art\\textures"]}', 'line 3: Write paths with "/"'],
  ['{"version": 1, "inputs": [], "inputs": []}', '"inputs" is given twice'],
  ['{"version": 1 // first\n}', 'no comments'],
  ['{"version": 1, “inputs”: []}', 'straight double quotes'],
  ['{"version": 1', 'ends too early'],
  ['', 'is empty'],
])('the mistake in %j is named', async (project, advice) => {
  expect((await failureOf(() => openProject(projectFile(project)))).message).toContain(advice);
});

test.each([
  [['patch.jpak'], 1, ['a.txt']],
  [['base.jpak', 'patch.jpak'], 1, ['a.txt', 'ui/b.psd', 'ui/b.txt']],
  [['patch.jpak', 'other.jpak'], 1, ['a.txt']],
  [['patch.jpak', 'base.jpak'], 0, ['a.txt']],
  [['patch.jpak', 'art'], 0, ['a.txt']],
])('a patch warns unless its base comes after it: %j', async (inputs, count, names) => {
  const file = projectFile({ inputs });
  const beside = (name) => join(file, '..', name);
  await pack(beside('art'), beside('base.jpak'));
  await pack(beside('more'), beside('other.jpak'));
  await diff(beside('base.jpak'), beside('more'), beside('patch.jpak'));
  const warnings = [];
  const archive = await built(file, { onWarning: ({ message }) => warnings.push(message) });
  expect(warnings).toEqual(Array(count).fill(expect.stringMatching(/patch\.jpak.* is a patch/)));
  expect(archive.getFiles('', { recurse: true })).toEqual(names);
});

test('an edit that is skipped makes no part of its merge', async () => {
  const files = { 'in/new/a': 'new', 'in/new/z': 'file', 'in/old/a': 'old', 'in/old/z/x': 'x' };
  for (const edit of [
    { move: 'NEW', to: 'old' },
    { add: 'in/new', to: 'old' },
  ]) {
    const archive = await built(projectFile({ inputs: 'in', edits: [edit] }, files), {
      lenient: true,
      onWarning() {},
    });
    expect(contentsOf(archive)).toEqual({ 'new/a': 'new', 'new/z': 'file', 'old/a': 'old', 'old/z/x': 'x' });
  }
});
