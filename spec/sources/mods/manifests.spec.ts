import { MemorySource } from '../../../index.js';
import { load, vfsOf } from '../../support/configuration.js';
import { loadedIn, modsIn, reasonsIn, withManifests } from '../../support/mods.js';
import { contentsOf, packed, writeTree } from '../../support/trees.js';

const manifest = 'mod.json';
const zip = (files) => packed(new MemorySource(files), { format: 'zip' });
const beside = (text) =>
  modsIn({ ...withManifests({ core: { version: '1.10.0' } }), 'a/mod.json': text }, { manifest });
const CLEAN = '{\n"id": "hd",\n"version": "1.10.0",\n"title": "Café",\n"dependencies": { "core": "1.10" }\n}';

test.each([
  ['clean', CLEAN],
  ['with a BOM and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  ['in UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
  ['in Windows-1252', Buffer.from(CLEAN, 'latin1')],
  ['with comments and a trailing comma', `// Mine\n${CLEAN.replace('}\n}', ',}, /* more */\n}')}`],
  ['with single quotes and bare keys', CLEAN.replace(/"(\w+)":/g, '$1:').replaceAll('"', "'")],
  ['with a short version', CLEAN.replace('1.10.0', 'v1.10')],
  ['with numbers for versions', CLEAN.replace(/"1\.10(\.0)?"/g, '1.10')],
  ['with fields in another case', CLEAN.replace('id', 'ID').replace('dependencies', 'Dependencies')],
])('a manifest %s gives the same result', async (_form, text) => {
  const { mods, warnings } = await beside(text);
  expect([loadedIn(mods), warnings]).toEqual([['core', 'a'], []]);
  expect(mods.mods[1].manifest).toEqual({
    id: 'hd',
    version: '1.10.0',
    title: 'Café',
    dependencies: { core: '1.10' },
    optionalDependencies: {},
    conflicts: {},
  });
});

test.each([
  [CLEAN.replace('"hd",', '"hd"'), /line 3: .* A comma or a colon is missing/],
  [CLEAN.replace('1.10.0', 'latest'), /line 3: "latest" is not a version/],
  [CLEAN.replace('"1.10"', '\n"1.10 or newer"'), /line 5: "1.10 or newer" is not a range/],
  [CLEAN.replace('{ "core": "1.10" }', '"core"'), /line 5: "dependencies" must map ids/],
  [CLEAN.replace('"title"', '"version"'), /line 4: "version" is given twice/],
  [CLEAN.replace('"hd"', '[]'), /line 2: "id" must be text/],
  ['[]', /line 1: it must be an object/],
  ['', /line 1: The JSON ends too early/],
])('broken manifest %# leaves out that mod alone, and names the file and line', async (text, message) => {
  const { mods, warnings } = await beside(text);
  expect([loadedIn(mods), reasonsIn(mods)]).toEqual([['core'], { a: 'bad-manifest' }]);
  expect(warnings).toEqual([expect.stringMatching(/^The mod "a" is left out\. "mod\.json", line/)]);
  expect(warnings[0]).toMatch(message);
  expect(mods.mods[0].files.exists('mod.json')).toBe(true);
});

test('ids match in any case, a list means any version, and other fields are kept as data', async () => {
  const { mods, warnings } = await beside(
    '{ "dependencies": ["CORE"], "author": "Kim", "__proto__": { "id": "x" }, "conflict": {} }',
  );
  const { manifest: fields } = mods.mods[1];
  expect(fields).toMatchObject({ id: 'a', author: 'Kim', dependencies: { CORE: '*' } });
  expect(Object.hasOwn(fields, '__proto__')).toBe(true);
  expect(warnings).toEqual([expect.stringContaining('"conflict" has no effect. Did you mean "conflicts"?')]);
});

test('a manifest past the size limit is refused, and one that is mended is read at a rescan', async () => {
  const { folder, mods } = await modsIn({ 'a/mod.json': CLEAN }, { manifest, limits: { manifestSize: 20 } });
  expect(mods.mods[0].error.code).toBe('ERR_VFS_LIMIT');
  writeTree(folder, { 'a/mod.json': '{}' });
  await mods.rescan();
  expect(loadedIn(mods)).toEqual(['a']);
});

test('a manifest marks the root, is no conflict, and is read through files, enabled or not', async () => {
  const { mods, warnings } = await modsIn(
    {
      'w.zip': await zip({ 'w-1.2/inner/MOD.json': '{}', 'w-1.2/inner/a': 'w', 'preview.png': '' }),
      ...withManifests({ plain: {} }),
    },
    { manifest },
  );
  expect([contentsOf(mods), mods.conflicts(), warnings]).toEqual([{ a: 'w', x: 'plain' }, [], []]);
  mods.disable('w');
  await mods.mods[1].files.close();
  const { files, wrappedIn } = mods.mods[1];
  expect([wrappedIn, contentsOf(files)]).toEqual(['w-1.2/inner', { 'MOD.json': '{}', a: 'w' }]);
  expect(JSON.parse(JSON.stringify(mods.mods[1]))).not.toHaveProperty('files');
});

test('a pack of several mods, files outside the root, and a loose manifest are each reported', async () => {
  const { mods, warnings } = await modsIn(
    {
      'pack.zip': await zip(withManifests({ one: {}, two: {} })),
      'split.zip': await zip({ 'main/mod.json': '{}', 'extras/b': '' }),
      'nested/data/quest/mod.json': 'only data',
      'mod.json': '{}',
    },
    { manifest },
  );
  expect(loadedIn(mods)).toEqual(['nested', 'split.zip']);
  expect(warnings).toEqual([
    expect.stringMatching(/"pack.zip" is left out\. It holds 2 mods, such as "one", "two"/),
    expect.stringMatching(/"split.zip": "extras" is not mounted/),
    expect.stringMatching(/"mod.json" is a manifest/),
  ]);
});

test("readManifest maps a game's own format, and its failure is that mod's alone", async () => {
  const readManifest = async (files) => {
    if (!files.exists('needs.txt')) return undefined;
    const text = await files.readFile('needs.txt', 'utf8');
    if (text === '?') throw new Error('Line 1 makes no sense.');
    return { dependencies: text.split(' ') };
  };
  const { mods, warnings } = await modsIn(
    { 'a/needs.txt': 'c', 'b/needs.txt': '?', 'c/x': '' },
    { readManifest },
  );
  expect([loadedIn(mods), reasonsIn(mods)]).toEqual([['c', 'a'], { b: 'bad-manifest' }]);
  expect(warnings).toEqual([expect.stringMatching(/"b" is left out.*line 1 makes no sense/)]);
});

test('XML names the manifest', async () => {
  const files = withManifests({ 'mods/a': { dependencies: { b: '*' } }, 'mods/b': {} });
  const vfs = await load(vfsOf('<FilesSource Type="Mods" Path="mods" Manifest="mod.json"/>'), files);
  expect(contentsOf(vfs)).toEqual({ x: 'mods/a' });
});

test.each([
  ['{ "title": { "de_DE": "Bäume", "en_US": "Trees" } }', { title: 'Trees', titles: { de_DE: 'Bäume' } }],
  ['{ "title": ["Trees"], "TITLE": false }', { title: undefined }],
  ['{ "about": 1, "about": "One\ntwo, in C:\\users" }', { about: 'One\ntwo, in C:\\users' }],
])('what loading does not need never blocks it: %j', async (text, fields) => {
  const { mods, warnings } = await beside(text);
  expect([loadedIn(mods), warnings]).toEqual([['a', 'core'], []]);
  expect(mods.mods[0].manifest).toMatchObject(fields);
});

test.each([
  ['>=1.0.12.0', ['1.0.12.0', '1.0.12', '1.1'], ['1.0.5.0', '1.0.12.0-rc.1']],
  ['1.0.12.0', ['1.0.12.0', '1.0.12'], ['1.0.12.1']],
  ['>= 1.0.0.2, < 1.0.0.10', ['1.0.0.2', '1.0.0.9'], ['1.0.0', '1.0.0.10']],
  ['^1.2.3.4 || ~3.0.0.1', ['1.2.3.4', '1.9', '3.0.5'], ['1.2.3.3', '2.0.0.0', '3.0.0', '3.1']],
  ['1.0.0.5 - 1.1', ['1.0.0.5', '1.1.9.9'], ['1.0.0.4', '1.2']],
  ['1.2.3.*', ['1.2.3.7'], ['1.2.4']],
  ['<=1.2.3', ['1.2.3.7'], ['1.2.4.0']],
  ['>=1.4.0', ['1.4.1-beta'], ['1.4.0-beta']],
  ['^1.4', ['1.4.0-beta'], ['2.0.0-beta']],
])('the range %s takes %j and not %j', async (range, fitting, others) => {
  const versions = [...fitting, ...others];
  const pairs = versions.flatMap((version, at) => [
    [`core${at}`, { version }],
    [`needs ${version}`, { dependencies: { [`core${at}`]: range } }],
  ]);
  const { mods } = await modsIn(withManifests(Object.fromEntries(pairs)), { manifest });
  expect(reasonsIn(mods)).toEqual(Object.fromEntries(others.map((one) => [`needs ${one}`, 'wrong-version'])));
});

test('a fourth number counts as a number, and before a pre-release', async () => {
  const versions = { a: '1.0.0.10-rc', b: '1.0.0.9', c: '1.0.0' };
  const manifests = Object.entries(versions).map(([name, version]) => [name, { id: 'hd', version }]);
  const { mods } = await modsIn(withManifests(Object.fromEntries(manifests)), { manifest });
  expect([loadedIn(mods), mods.mods[0].manifest.version]).toEqual([['a'], '1.0.0.10-rc']);
});
