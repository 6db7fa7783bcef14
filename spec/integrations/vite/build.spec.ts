// What `vite build` writes. returning.spec.ts runs it in a browser.
import { readFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { generateSigningKeys, openStorage } from 'jade-vfs';
import { KEY, OTHER_KEY, noise, until, writeTree } from '../../support/trees.js';
import { build, builtFiles, tryBuild, useVite, viteProject } from '../../support/vite.js';

const ASSETS = Object.fromEntries(
  Array.from({ length: 12 }, (_, number) => [`assets/${number}.ogg`, noise(9000, number + 1)]),
);
const SMALL_PARTS = `'assets', { partSize: 20_000 }`;

const namesIn = (project, ending) =>
  readdirSync(join(project, 'dist/assets')).filter((name) => name.endsWith(ending));
const holds = (project, bytes) =>
  Object.values(builtFiles(project)).some((file) => file.includes(Buffer.from(bytes)));

async function readBuilt(project, path, options = {}) {
  const [head] = namesIn(project, '.jpak');
  const storage = await openStorage(join(project, 'dist/assets', head), options);
  return storage.readFile(path, 'utf8').finally(() => storage.close());
}

test('a file larger than any host takes is cut into parts of 4 MiB', async () => {
  const project = viteProject(`'assets'`, { 'assets/film.webm': noise(26 * 2 ** 20) });
  await build(project);
  const sizes = Object.values(builtFiles(project)).map(({ length }) => length);
  expect([Math.max(...sizes), namesIn(project, '.bin').length]).toEqual([4 * 2 ** 20, 7]);
});

test('a name stands for the same bytes in every build', async () => {
  const project = viteProject(SMALL_PARTS, ASSETS);
  await build(project);
  const first = builtFiles(project);
  rmSync(join(project, 'node_modules/.vite'), { recursive: true });
  await build(project);
  expect(Object.keys(builtFiles(project))).toEqual(Object.keys(first));

  writeTree(project, { 'assets/5.ogg': 'changed' });
  await build(project);
  const rewritten = Object.entries(builtFiles(project)).filter(
    ([name, bytes]) => first[name]?.equals(bytes) === false,
  );
  expect(rewritten.map(([name]) => name)).toEqual(['index.html', 'jade-vfs-release.json']);
  expect(await readBuilt(project, '5.ogg')).toBe('changed');
});

test('a build holds no earlier version of a file, and none that was removed', async () => {
  const project = viteProject(SMALL_PARTS, ASSETS);
  await build(project);
  writeTree(project, { 'assets/2.ogg': noise(9000, 99) });
  rmSync(join(project, 'assets/5.ogg'));
  await build(project);
  expect(Object.keys(ASSETS).filter((path) => !holds(project, ASSETS[path]))).toEqual([
    'assets/2.ogg',
    'assets/5.ogg',
  ]);
});

test('private files, mods and a development server stay out, unless they are named', async () => {
  const files = {
    'game.xml': `<VFS>
      <FilesSource Type="DevServer" Name="Live" Path="http://127.0.0.1:5233/" Optional="true"/>
      <FilesSource Type="IndexedDB" Name="Saves" Database="slots" MountAt="saves"/>
      <FilesSource Type="Mods" Name="Mods" Path="mods"/>
      <FilesSource Type="HardDisk" Name="Base" Path="assets"/>
    </VFS>`,
    'mods/cheat/a.txt': 'my-cheat',
    'assets/.npmrc': 'my-token',
    'assets/id': (await generateSigningKeys()).signingKey,
    'assets/fire.pfx': 'my-sparks',
  };
  const texts = ['127.0.0.1', 'slots', 'my-cheat', 'my-token', files['assets/id'], 'my-sparks'];
  const plain = viteProject(`'game.xml', { filters: [] }`, files);
  const log = await build(plain);
  expect(texts.filter((text) => holds(plain, text))).toEqual(['slots']);
  for (const name of ['Live', 'Mods', '.npmrc', 'id', 'fire.pfx'])
    expect(log).toContain(`"${name}" is left out`);
  expect(readFileSync(join(plain, 'jade-vfs-env.d.ts'), 'utf8')).toContain('AssetPath = never');

  const named = viteProject(`'game.xml', { filters: [], allow: '*.pfx', layers: ['Mods', 'Base'] }`, files);
  await build(named);
  expect(texts.filter((text) => holds(named, text))).toEqual(['slots', 'my-cheat', 'my-sparks']);
});

describe('vite build --watch', () => {
  const startVite = useVite();

  test('packs again after an edit', async () => {
    const project = viteProject(`'assets'`, { 'assets/deep/a.txt': 'old' });
    await startVite(project, 'build');
    // The watcher may start a little after the first build has ended.
    await until(async () => {
      const text = await readBuilt(project, 'deep/a.txt').catch(() => undefined);
      if (text === 'old') writeTree(project, { 'assets/deep/a.txt': 'new' });
      return text === 'new';
    });
  });

  test('gives a web worker the new archive too', async () => {
    const project = viteProject(`'assets'`, {
      'assets/deep/a.txt': 'old',
      'main.js': `new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });`,
      'worker.js': `import { openVfs } from 'virtual:jade-vfs'; openVfs();`,
    });
    await startVite(project, 'build');
    const readAsWorker = async () => {
      const read = (name) => readFileSync(join(project, 'dist/assets', name), 'utf8');
      const script = namesIn(project, '.js').find((name) => name.startsWith('worker'));
      const [head] = /\w+-[\da-f]{16}\.jpak/.exec(read(script));
      const storage = await openStorage(join(project, 'dist/assets', head));
      return storage.readFile('deep/a.txt', 'utf8').finally(() => storage.close());
    };
    await until(async () => {
      const text = await readAsWorker().catch(() => undefined);
      if (text === 'old') writeTree(project, { 'assets/deep/a.txt': 'new' });
      return text === 'new';
    });
  });
});

describe('keys', () => {
  let signingKey, publicKey;
  beforeAll(async () => ({ signingKey, publicKey } = await generateSigningKeys()));

  test('come from the environment, may change, and only the public one of a pair is in the bundle', async () => {
    const project = viteProject(`'assets', { encrypt: true, sign: true }`, {
      'assets/plot.txt': 'the butler',
      '.env.local': `JADE_VFS_SIGNING_KEY=${signingKey}`,
    });
    for (const secret of [KEY, OTHER_KEY]) {
      await build(project, { JADE_VFS_SECRET: secret });
      expect(await readBuilt(project, 'plot.txt', { secret, publicKey })).toBe('the butler');
    }
    const texts = ['the butler', 'plot.txt', signingKey.slice(-64), publicKey];
    expect(texts.filter((text) => holds(project, text))).toEqual([publicKey]);
  });

  test.each([
    ['"notes.txt" in "assets"', () => ({ 'assets/notes.txt': `${'note '.repeat(1000)}${signingKey}` })],
    [
      '"key.txt" in the public folder',
      () => ({ 'public/key.txt': Buffer.from(`\uFEFF${signingKey}`, 'utf16le') }),
    ],
    ['The script', () => ({ '.env': `VITE_KEY=${signingKey}`, 'main.js': 'console.log(import.meta.env)' })],
  ])('a build fails where %s would publish a signing key', async (where, files) => {
    const project = viteProject(`'assets'`, { 'assets/a.txt': 'a', ...files() });
    const { status, log } = await tryBuild(project);
    expect(log).toMatch(new RegExp(`${where}.* holds a signing key`));
    expect([status, log.includes(signingKey)]).toEqual([1, false]);
  });
});

test.each([
  [`'assets', { sign: true }`, 'Signing needs JADE_VFS_SIGNING_KEY'],
  [`'assets', { encrypt: true }`, 'The secret "JADE_VFS_SECRET" is not set'],
  [`'assets', { encrpyt: true }`, 'Did you mean "encrypt"?'],
  [`'assets'), jadeVfs('assets'`, 'more than once'],
])('a build refuses jadeVfs(%s)', async (call, message) => {
  const { status, log } = await tryBuild(viteProject(call, { 'assets/a.txt': 'a' }));
  expect([status, log]).toEqual([1, expect.stringContaining(message)]);
});
