import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { describeInBrowser, useBrowser } from '../../support/browser.js';
import { until, writeTree } from '../../support/trees.js';
import { lend, runIn, useVite, viteProject } from '../../support/vite.js';

/** Sends the path as it is written, which `fetch` would tidy. */
function statusOf(url, path, headers = {}) {
  return new Promise((resolve, reject) =>
    get(url, { path, headers }, (response) => resolve(response.resume().statusCode)).on('error', reject),
  );
}

describe("Vite's server", () => {
  const startVite = useVite();

  test('serves only what the source holds, for reading, under its own rules for hosts', async () => {
    const files = {
      'assets/a.txt': 'a',
      'assets/.env': 'KEY=1',
      'assets/art.psd': 'raw',
      'notes.txt': 'mine',
    };
    const { url } = await startVite(viteProject(`'assets', { exclude: '*.psd' }`, files, `base: '/play/'`));
    const status = (path, headers) => statusOf(url, `/play/@jade-vfs/0/${path}`, headers);
    expect(await (await fetch(`${url}@jade-vfs/0/A.TXT`)).text()).toBe('a');
    for (const path of ['.env', 'art.psd', '../notes.txt', '..%2Fnotes.txt', '../1/a.txt'])
      expect([path, await status(path)]).toEqual([path, 404]);
    expect(await status('a.txt', { Host: 'game.example' })).toBe(403);
    const foreign = await fetch(`${url}@jade-vfs/0/a.txt`, { headers: { Origin: 'https://game.example' } });
    expect(foreign.headers.get('Access-Control-Allow-Origin')).toBeNull();
    expect((await fetch(`${url}@jade-vfs/0/a.txt`, { method: 'PUT', body: 'b' })).status).toBe(405);
  });

  test('keeps back private files, and what server.fs.deny names', async () => {
    const key = `ed25519-secret:${'5a'.repeat(32)}`;
    const names = ['a.txt', 'a.lua~', 'fire.pfx', 'id', 'drafts/plot.txt'];
    const files = Object.fromEntries(names.map((name) => [`assets/${name}`, name === 'id' ? key : 'a']));
    const settings = `server: { fs: { deny: ['**/assets/drafts/**'] } }`;
    const project = viteProject(`'assets', { allow: ['*.pfx', 'plot.txt'] }`, files, settings);
    const { url, log } = await startVite(project);
    const status = (path) => statusOf(url, `/@jade-vfs/0/${path}`);
    expect(await Promise.all(names.map(status))).toEqual([200, 404, 200, 404, 403]);
    const { entries } = await (await fetch(`${url}@jade-vfs/0/?jade-vfs=list`)).json();
    expect(entries.map(({ path }) => path)).toEqual(['a.txt', 'drafts', 'fire.pfx']);
    await until(
      () => log().includes('"a.lua~" is left out') && log().includes('"drafts/plot.txt" is not served'),
    );
    writeTree(project, { 'assets/a.txt': key });
    expect(await status('a.txt')).toBe(404);
  });

  test('keeps the declaration of paths up to date', async () => {
    const project = viteProject(`'assets'`, { 'assets/old.txt': '', 'src/': '' });
    await startVite(project);
    const declared = () => readFileSync(join(project, 'src/jade-vfs-env.d.ts'), 'utf8');
    expect(declared()).toContain('"old.txt"');
    writeTree(project, { 'assets/maps/new.txt': '' });
    rmSync(join(project, 'assets/old.txt'));
    await until(() => declared().includes('"maps/new.txt"') && !declared().includes('old.txt'));
  });

  test('warns of a file that is fetched around the Vfs, which a build would lack', async () => {
    const { url, log } = await startVite(
      viteProject(`'assets'`, { 'assets/a b.txt': '', 'assets/c.txt': '' }),
    );
    const askAs = (path, mode, kind) =>
      statusOf(url, path, { 'Sec-Fetch-Mode': mode, 'Sec-Fetch-Dest': kind });
    await askAs('/assets/c.txt', 'no-cors', 'image');
    await askAs('/assets/c.txt?import', 'cors', 'script');
    await askAs('/assets/a%20b.txt', 'cors', 'empty');
    await until(() => log().includes('The page fetched "assets/a b.txt"'));
    expect(log()).not.toContain('c.txt');
  });

  test('does not start without the source, and says what is missing', async () => {
    await expect(startVite(viteProject(`'asets'`, {}))).rejects.toThrow(/asets": there is no such file/);
  });
});

test.each(['run', 'run --pool=vmThreads'])(
  'Vitest (%s) reads the disk, and saves in memory',
  async (command) => {
    const project = viteProject(`'game.xml'`, {
      'game.xml': `<VFS><FilesSource Type="IndexedDB" Database="d" MountAt="saves"/>
      <FilesSource Type="HardDisk" Path="assets"><DefinedPath Name="Maps" Path="maps"/></FilesSource></VFS>`,
      'assets/maps/1.txt': 'one',
      'game.test.js': `import { expect, test } from 'vitest'; import { openVfs } from 'virtual:jade-vfs';
      test('reads and saves', async () => {
        const vfs = await openVfs();
        await vfs.writeFile('saves/1', vfs.readFileSync('Maps:1.txt'));
        expect(await vfs.readFile('saves/1', 'utf8')).toBe('one');
        expect((await openVfs()).exists('saves/1')).toBe(false);
      });`,
    });
    lend(project, ['vitest']);
    const { status, log } = await runIn(project, ['node_modules/vitest/vitest.mjs', ...command.split(' ')]);
    expect(log).toMatch(/Tests +1 passed/);
    expect(log).not.toContain('prevent');
    expect(status).toBe(0);
  },
);

describeInBrowser('a page in development', () => {
  const browser = useBrowser();
  const startVite = useVite();

  /** The page has `vfs`, and all its changes in `events`. */
  async function openGame(page, url) {
    await page.goto(url);
    await page.evaluate(async () => {
      Object.assign(window, { vfs: await game.openVfs(), events: [] });
      vfs.watch('', ({ type, path }) => events.push(`${type} ${path}`));
    });
    return page;
  }
  const hears = (page, event) => until(async () => (await page.evaluate('events')).includes(event));

  test('hears of edits in each of many layers and tabs, which hold no connection of their own', async () => {
    const names = [...'abcdefg'];
    const layers = names.map((name) => `<FilesSource Type="HardDisk" Path="${name}"/>`);
    const files = Object.fromEntries(names.map((name) => [`${name}/${name}.txt`, name]));
    const project = viteProject(`'game.xml'`, { 'game.xml': `<VFS>${layers.join('')}</VFS>`, ...files });
    const { url } = await startVite(project);
    const first = await openGame(await browser.newPage(), url);
    const second = await openGame(await first.context().newPage(), url);
    writeTree(project, { 'g/g.txt': 'edited', 'a/new.txt': '' });
    for (const page of [first, second]) {
      await hears(page, 'change g.txt');
      await hears(page, 'add new.txt');
      expect(await page.evaluate(`vfs.readFile('g.txt', 'utf8')`)).toBe('edited');
    }

    writeTree(project, { 'game.xml': `<VFS>${layers[1]}</VFS>` });
    await first.waitForFunction('window.game && !window.vfs');
    expect(await first.evaluate(async () => (await game.openVfs()).getFiles(''))).toEqual(['b.txt']);
  });

  test("follows a project's inputs and its file, and hears only of what changed", async () => {
    const projectWith = (...edits) =>
      JSON.stringify({ version: 1, inputs: [{ path: 'art', at: 'gfx' }], edits });
    const project = viteProject(`'project.json'`, {
      'project.json': projectWith(),
      'art/a.txt': 'a',
      'art/still.txt': 'still',
      'extra.txt': 'extra',
    });
    const vite = await startVite(project);
    const page = await openGame(await browser.newPage(), vite.url);
    mkdirSync(join(project, 'art/new'));
    writeTree(project, { 'art/a.txt': 'edited', 'art/new/b.txt': 'b' });
    await hears(page, 'change gfx/a.txt');
    await hears(page, 'add gfx/new/b.txt');

    writeTree(project, { 'project.json': '{ "version": 1, }' });
    await until(() => vite.log().includes('Remove the comma'));
    expect(await page.evaluate(`vfs.readFile('gfx/a.txt', 'utf8')`)).toBe('edited');
    writeTree(project, { 'project.json': projectWith({ add: 'extra.txt', to: 'c.txt' }) });
    await hears(page, 'add c.txt');
    writeTree(project, { 'extra.txt': 'longer than before' });
    await hears(page, 'change c.txt');
    expect((await page.evaluate('events')).filter((event) => event.includes('still'))).toEqual([]);
  });
});
