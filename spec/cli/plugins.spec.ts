import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../support/trees.js';
import { ROOT, run, succeed } from './command-line.js';

const TEXT = 'abcdefghijklmnopqrstuvwxyz'.repeat(20);
const typeOf = (id) => `{ filters: [{ id: '${id}', label: 'From ${id}', create() {} }] }`;
const folder = tempFolder({
  'assets/terrain.raw': TEXT,
  'assets/notes.txt': 'notes',
  'strings.json': '{ "menu": { "quit.txt": "Quit" } }',
  'game.xml': '<VFS><FilesSource Type="Json" Name="Strings" Path="strings.json"/></VFS>',
  'common.cjs': `module.exports = ${typeOf('common')};`,
  'compiled.cjs': `exports.__esModule = true; exports.default = ${typeOf('compiled')};`,
  'node_modules/packaged/package.json': '{ "name": "packaged", "exports": "./main.mjs" }',
  'node_modules/packaged/main.mjs': `export default ${typeOf('packaged')};`,
  'empty.mjs': 'export default {};',
  'unfinished.mjs': 'export default {',
  'typed.tsx': 'export default {};',
  'throws.mjs': 'throw new Error("No licence server.");',
});

const using = (name, line) => [...line.split(' '), '--plugin', join(ROOT, 'config-samples/plugins', name)];

test("a plugin's filter joins a rule's chain, and reading needs the plugin too", async () => {
  const withDelta = (line) => succeed(folder, using('delta-filter.mjs', line));
  await withDelta('pack assets -o delta.jpak --rule *.raw=delta:stride=2 --rule *.raw=deflate');
  const { json } = await withDelta('list delta.jpak --json');
  expect(json.entries.map(({ filters }) => filters)).toEqual([['deflate'], ['delta', 'deflate']]);
  expect((await withDelta('cat delta.jpak terrain.raw')).stdout).toBe(TEXT);
  const { status, stderr } = await run(folder, 'cat delta.jpak terrain.raw');
  expect([status, stderr]).toEqual([1, expect.stringMatching(/"delta".*plugin/)]);
});

test("a plugin's format is written and read, and refuses a secret that it cannot honour", async () => {
  await succeed(folder, using('bundle-format.mjs', 'pack assets -o game.bundle --format bundle'));
  expect(readFileSync(join(folder, 'game.bundle'), 'latin1')).toMatch(/^BNDL/);
  expect((await succeed(folder, using('bundle-format.mjs', 'cat game.bundle notes.txt'))).stdout).toBe(
    'notes',
  );
  const refused = await run(folder, using('bundle-format.mjs', 'pack assets -o x --format bundle --encrypt'));
  expect([refused.status, refused.stderr]).toEqual([2, expect.stringContaining('no support for "secret"')]);
});

test("a plugin's source type works in a configuration", async () => {
  expect((await succeed(folder, using('json-source.mjs', 'cat game.xml Menu/quit.txt'))).stdout).toBe('Quit');
});

test("the help describes a plugin's filters with their options", async () => {
  const { stdout } = await succeed(folder, using('delta-filter.mjs', 'pack --help'));
  expect(stdout).toMatch(/delta +Delta coding\n +:stride=<1..64> +Bytes per sample \(default: 1\)/);
  expect(stdout).toMatch(/Formats:\n +jpak/);
});

test('a plugin may be CommonJS, or a package of the project in the working folder', async () => {
  const { stdout } = await succeed(
    folder,
    '--plugin common.cjs --plugin ./compiled.cjs --plugin packaged --help',
  );
  expect(stdout.match(/From \w+/g)).toEqual(['From common', 'From compiled', 'From packaged']);
});

test.each([
  ['./missing.mjs', 'there is no such file.'],
  ['empty.mjs', 'a plugin is an object with "filters", "sources", "formats", "importers" or "zipMethods".'],
  ['unfinished.mjs', 'unexpected end of input. Run it with node to see the line.'],
  ['throws.mjs', 'no licence server.'],
])('the plugin %s fails with its name and the cause', async (name, cause) => {
  expect(await run(folder, `list assets --plugin ${name}`)).toMatchObject({
    status: 1,
    stderr: `error: Cannot load the plugin "${name}": ${cause}\n`,
  });
});

test('a plugin that Node cannot run is to be compiled', async () => {
  expect((await run(folder, 'list assets --plugin typed.tsx')).stderr).toMatch(
    /Compile it to JavaScript first\.\n$/,
  );
});
