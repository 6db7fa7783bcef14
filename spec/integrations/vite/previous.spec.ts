// The plugin's option `previous`.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { generateSigningKeys, openStorage } from 'jade-vfs';
import { describeWithNginx } from '../../support/browser.js';
import { noise, writeTree } from '../../support/trees.js';
import { build, builtFiles, tryBuild, useHost, viteProject } from '../../support/vite.js';

const XML =
  '<VFS><FilesSource Type="HardDisk" Path="extra"/><FilesSource Type="HardDisk" Path="assets"/></VFS>';
const sounds = (numbers, seed) =>
  Object.fromEntries(numbers.map((at) => [`assets/${at}.ogg`, noise(9000, at + seed)]));

const project = () =>
  viteProject(`'game.xml', { partSize: 100_000, previous: process.env.SITE }`, {
    'game.xml': XML,
    'extra/a.txt': 'a',
    ...sounds([...Array(60).keys()], 1),
  });

/** Changes files all over the game, builds on `site`, and gives the size of the parts that are new. */
async function upload(folder, site) {
  const before = builtFiles(folder);
  writeTree(folder, sounds([3, 17, 31, 45], 100));
  rmSync(join(folder, 'node_modules/.vite'), { recursive: true });
  await build(folder, { SITE: site });
  const after = builtFiles(folder);
  const storage = await openStorage(
    join(folder, 'dist', JSON.parse(after['jade-vfs-release.json']).archives[1]),
  );
  for (const path of storage.getFiles(''))
    expect(Buffer.from(await storage.readFile(path)).equals(readFileSync(join(folder, 'assets', path)))).toBe(
      true,
    );
  await storage.close();
  const added = Object.keys(after).filter((name) => name.endsWith('.bin') && !before[name]);
  return added.reduce((sum, name) => sum + after[name].length, 0);
}

test('with the last build as `previous`, only the changed files are in new parts', async () => {
  const folder = project();
  expect(await build(folder, { SITE: 'dist' })).toMatch(/There is no release at .*starts afresh/);
  expect(await upload(folder, 'dist')).toBeLessThan(4 * 9100);
});

test('another signing key than the published one is refused, with the way to change it', async () => {
  const folder = viteProject(`'assets', { sign: true, previous: 'dist' }`, { 'assets/a.txt': 'a' });
  const newKey = async () => ({ JADE_VFS_SIGNING_KEY: (await generateSigningKeys()).signingKey });
  await build(folder, await newKey());
  const { status, log } = await tryBuild(folder, await newKey());
  expect([status, log]).toEqual([1, expect.stringContaining('build once without "previous"')]);
});

describeWithNginx('`previous` as a URL', () => {
  const host = useHost();

  test('builds on the site, and fails while that is out of reach', async () => {
    const folder = project();
    expect(await build(folder, { SITE: host.url })).toMatch(/There is no release at/);
    host.replace(folder);
    expect(await upload(folder, `${host.url}index.html`)).toBeLessThan(4 * 9100);
    await host.stop();
    const { status, log } = await tryBuild(folder, { SITE: host.url });
    expect([status, log]).toEqual([1, expect.stringMatching(/"previous" cannot be read at .*ECONNREFUSED/)]);
  });
});
