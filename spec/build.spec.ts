import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { lazyModulesOf } from '../integrations/vite/preloads.js';

// The list needs nothing of Vite, which Jest cannot load.
jest.mock('../integrations/vite/bundling.js', () => ({}));

const DIST = join(__dirname, '../dist');
const filesIn = (folder) =>
  readdirSync(join(DIST, folder), { recursive: true })
    .map((name) => join(DIST, folder, name))
    .filter((file) => statSync(file).isFile());

test('source maps lead a stack trace to the lines of TypeScript', () => {
  const script = `import('./esm/index.js').then(({ MemorySource }) => new MemorySource().readFileSync('missing'));`;
  const { stderr } = spawnSync(process.execPath, ['--enable-source-maps', '-e', script], {
    cwd: DIST,
    encoding: 'utf8',
  });
  const lines = [...stderr.matchAll(/^ +at .*\((.*\.ts):(\d+):\d+\)$/gm)].map(
    ([, file, line]) => readFileSync(file, 'utf8').split('\n')[line - 1],
  );
  expect(lines).toContainEqual(expect.stringContaining('new VfsError('));
});

test('the maps hold each source once, as it was written', () => {
  const shipped = filesIn('')
    .filter((file) => file.endsWith('.map'))
    .flatMap((map) => {
      const { sources, sourcesContent } = JSON.parse(readFileSync(map, 'utf8'));
      return sources.map((source, at) => [resolve(map, '..', source), sourcesContent[at]]);
    })
    .filter(([path]) => path.endsWith('.ts'));
  expect(shipped.length).toBeGreaterThan(300);
  expect(new Map(shipped).size).toBe(shipped.length);
  expect(shipped.filter(([path, text]) => readFileSync(path, 'utf8') !== text).map(([path]) => path)).toEqual(
    [],
  );
});

test.each(['esm', 'web'])('the copy of yauzl in dist/%s carries its licence', (build) => {
  const [copyright] = /^Copyright.*/m.exec(readFileSync(require.resolve('yauzl/LICENSE'), 'utf8'));
  const copies = filesIn(build)
    .filter((file) => file.endsWith('.js'))
    .map((file) => readFileSync(file, 'utf8'))
    .filter((text) => text.includes('multi-disk zip files are not supported'));
  expect(copies.map((text) => text.includes(copyright))).toEqual([true]);
});

test('each module that the Vite plugin preloads is in the build', () => {
  const configuration = { xml: '<FilesSource Type="IndexedDB" Database="saves"/>' };
  const names = lazyModulesOf({ archives: [{ secret: 'a', publicKey: 'b' }], configuration });
  expect(names.filter((name) => !existsSync(join(DIST, `web/${name}.js`)))).toEqual([]);
});
