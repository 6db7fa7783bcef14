/* global game, vfs, update */
// A built game over several releases, each of which replaces the whole site.
import { readFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describeWithNginx, useBrowser } from '../../support/browser.js';
import { noise, until, writeTree } from '../../support/trees.js';
import { build, useHost, viteProject } from '../../support/vite.js';

const XML = `<VFS>
  <FilesSource Type="IndexedDB" Name="Saves" Database="saves" MountAt="saves"/>
  <FilesSource Type="HardDisk" Name="Base" Path="assets"/>
</VFS>`;
const textOf = (seed, size = 60_000) => Buffer.from(noise(size, seed)).toString('base64');

/** The script and two of the files say which release they are of. */
const release = (number, script = number) => ({
  'main.js': `import { checkForUpdate, serveThroughWorker } from 'jade-vfs';
    import { openVfs } from 'virtual:jade-vfs';
    window.game = { checkForUpdate, openVfs, serveThroughWorker, script: ${script}, late: () => import('./late.js') };`,
  'late.js': `export default 'late';`,
  'assets/a.txt': `a${number}`,
  'assets/music/theme.txt': textOf(1),
  'assets/z/level.txt': `z${number} ${textOf(10 + number)}`,
});
const whole = (number) => [number, `a${number}`, `z${number}`, textOf(1).slice(0, 2)];

const project = (call, { pwa, files } = {}) =>
  viteProject(call, { 'game.xml': XML, ...release(1), ...files }, `base: './'`, pwa);

const open = (page) => page.evaluate(async () => void (window.vfs = await game.openVfs()));

/** Starts the game, and tells what it is made of. */
async function play(page) {
  await open(page);
  return page.evaluate(async () => {
    const texts = ['a.txt', 'z/level.txt', 'music/theme.txt'].map((path) => vfs.readFile(path, 'utf8'));
    return [game.script, ...(await Promise.all(texts)).map((text) => text.slice(0, 2))];
  });
}

const check = (page) =>
  page.evaluate(async () => (window.update = await game.checkForUpdate(vfs))?.bytes).catch(String);
const apply = (page) => Promise.all([page.waitForEvent('load'), page.evaluate(() => void update.apply())]);

describeWithNginx('a new release of a built game', () => {
  const browser = useBrowser();
  const host = useHost();

  async function publish(folder, files = {}) {
    writeTree(folder, files);
    await build(folder);
    host.replace(folder);
  }

  test('is found with one request, downloads while the old one plays, and comes with a reload', async () => {
    const folder = project(`'game.xml'`);
    await publish(folder);
    const page = await browser.newPage(host.url);
    expect(await play(page)).toEqual(whole(1));
    const asked = async (work) => {
      const before = host.requests().length;
      await work();
      return host
        .requests()
        .slice(before)
        .map(({ path }) => path)
        .filter((path) => !path.endsWith('.js'));
    };
    expect(await asked(async () => expect(await check(page)).toBeUndefined())).toEqual([
      '/jade-vfs-release.json',
    ]);

    await publish(folder, release(2));
    expect(await check(page)).toBeGreaterThan(60_000);
    expect(await check(page)).toBeLessThan(70_000);
    await page.evaluate(() => update.download());
    expect(await page.evaluate(() => vfs.readFile('a.txt', 'utf8'))).toBe('a1');
    await apply(page);
    expect(await asked(async () => expect(await play(page)).toEqual(whole(2)))).toEqual([]);
    expect(await check(page)).toBeUndefined();

    await publish(folder, release(2, 3));
    expect(await check(page)).toBe(0);
    await apply(page);
    expect(await page.evaluate('game.script')).toBe(3);

    await open(page);
    rmSync(join(host.folder, 'jade-vfs-release.json'));
    expect(await check(page)).toMatch(/jade-vfs-release\.json.*404.*Upload it/);
  });

  test('leaves a player in mid-game the files that stayed, and a page that is late moves on', async () => {
    const folder = project(`'assets'`);
    await publish(folder);
    const [page, late] = [await browser.newPage(host.url), await browser.newPage(host.url)];
    await open(page);
    await page.waitForLoadState('networkidle');
    await publish(folder, release(2));
    const read = (path) =>
      page.evaluate((path) => vfs.readFile(path, 'utf8').catch(({ code }) => code), path);
    expect(await read('music/theme.txt')).toBe(textOf(1));
    expect(await read('z/level.txt')).toBe('ERR_VFS_CHANGED');
    await page.evaluate(async () => {
      await vfs.prefetch('music');
      for await (const file of vfs.readFiles('music')) window.last = file.path;
      await vfs.evict('music');
    });

    await Promise.all([late.waitForEvent('load'), late.evaluate(() => void game.openVfs())]);
    expect(await play(late)).toEqual(whole(2));
  });

  test('`onProgress` of openVfs rises once to its total', async () => {
    await publish(project(`'game.xml'`));
    const page = await browser.newPage(host.url);
    const shares = await page.evaluate(async () => {
      const shares = [];
      const vfs = await game.openVfs({ onProgress: ({ loaded, total }) => shares.push(loaded / total) });
      await vfs.readFile('music/theme.txt');
      return shares;
    });
    expect(shares).toEqual(shares.toSorted((a, b) => a - b));
    expect([shares[0], shares.indexOf(1)]).toEqual([0, shares.length - 1]);
  });

  describe('with vite-plugin-pwa', () => {
    const registration = 'navigator.serviceWorker.getRegistration()';

    /** A player who has prefetched release 1, in a page that the worker serves. */
    async function player(folder, paths = '**') {
      await publish(folder);
      const page = await browser.newPage(host.url);
      await open(page);
      await page.evaluate((paths) => vfs.prefetch(paths), paths);
      await until(() => page.evaluate(`${registration}.then((it) => it?.active?.state === 'activated')`));
      await page.reload();
      return page;
    }

    /** Has the browser look for a new worker, as it does a moment after a visit begins. Gives how its install ends. */
    const install = (page) =>
      page.evaluate(async () => {
        const found = await (await navigator.serviceWorker.getRegistration()).update();
        const worker = found.installing ?? found.waiting;
        while (worker?.state === 'installing')
          await new Promise((resolve) => (worker.onstatechange = resolve));
        return worker?.state ?? 'redundant';
      });

    /** Closes the game, and starts it again. A worker that waits takes over in between. */
    async function restart(page) {
      const next = await page.context().newPage();
      await page.close();
      await until(async () => {
        await next.goto('about:blank');
        await next.waitForTimeout(200);
        await next.goto(host.url);
        const isSettled = `${registration}.then((it) => !it.waiting && it.active === navigator.serviceWorker.controller)`;
        return next.evaluate(isSettled);
      });
      return next;
    }

    test('one visit after a deploy, the game starts offline on the whole of the new release', async () => {
      const folder = project(`'game.xml'`, { pwa: '' });
      let page = await player(folder);
      await publish(folder, release(2));
      await page.reload();
      expect(await play(page)).toEqual(whole(1));
      expect(await install(page)).toBe('installed');
      await page.reload();
      expect(await play(page)).toEqual(whole(1));
      await host.stop();
      page = await restart(page);
      expect(await play(page)).toEqual(whole(2));
      expect(await page.evaluate(async () => (await game.late()).default)).toBe('late');
    });

    test('while files of the new release cannot be had, it starts offline on the whole of the old', async () => {
      const folder = project(`'assets'`, { pwa: `{ registerType: 'autoUpdate' }` });
      let page = await player(folder);
      await publish(folder, release(2));
      for (const name of readdirSync(join(host.folder, 'assets')))
        if (name.endsWith('.bin')) rmSync(join(host.folder, 'assets', name));
      expect(await install(page)).toBe('redundant');
      await host.stop();
      page = await restart(page);
      expect(await play(page)).toEqual(whole(1));
    });

    test('what is prefetched while the new worker waits is there for its release too', async () => {
      const folder = project(`'assets'`, { pwa: '' });
      let page = await player(folder, 'a.txt');
      writeTree(folder, release(2));
      await build(folder, {}, '--emptyOutDir', 'false');
      host.replace(folder);
      expect(await install(page)).toBe('installed');
      await open(page);
      await page.evaluate(() => vfs.prefetch('**'));
      await host.stop();
      page = await restart(page);
      expect(await play(page)).toEqual(whole(2));
    });

    test('a release whose script is broken does not keep its fix out', async () => {
      const folder = project(`'assets'`, { pwa: '', files: { 'main.js': `window.game = 'broken';` } });
      await publish(folder);
      const page = await browser.newPage(host.url);
      await page.evaluate('navigator.serviceWorker.ready');
      await page.reload();
      await publish(folder, release(2));
      expect(await install(page)).toBe('installed');
    });

    const served = (page, worker) =>
      page.evaluate(async (worker) => {
        const { url } = await game.serveThroughWorker((window.vfs = await game.openVfs()), { worker });
        const answers = await Promise.all(['a.txt', 'missing.txt'].map((path) => fetch(url + path)));
        return [
          new URL(url).pathname,
          await answers[0].text(),
          answers[1].status,
          (await game.late()).default,
        ];
      }, worker);

    test('serveThroughWorker uses that worker, on a first visit and offline', async () => {
      await publish(project(`'assets', { serviceWorker: true }`, { pwa: '' }));
      let page = await browser.newPage(host.url);
      expect(await served(page, 'jade-vfs-worker.js')).toEqual(['/vfs/', 'a1', 404, 'late']);
      expect(await page.evaluate('navigator.serviceWorker.controller.scriptURL')).toBe(`${host.url}sw.js`);
      // What was read is stored in the background, and closing waits for that.
      await page.evaluate(() => vfs.close());
      await host.stop();
      page = await restart(page);
      expect(await served(page, 'jade-vfs-worker.js')).toEqual(['/vfs/', 'a1', 404, 'late']);
    });

    test("a game's own worker may relay the folder that holds the scripts and the parts", async () => {
      const worker = `import { relayRequests } from 'jade-vfs/service-worker';
        import { precacheAndRoute } from 'workbox-precaching';
        relayRequests({ prefix: 'assets/' });
        precacheAndRoute(self.__WB_MANIFEST);`;
      const pwa = `{ strategies: 'injectManifest', srcDir: '.', filename: 'own.js', injectManifest: { sourcemap: true } }`;
      const folder = project(`'assets'`, { pwa, files: { 'own.js': worker } });
      await publish(folder);
      expect(readFileSync(join(host.folder, 'own.js'), 'utf8')).toMatch(/\n\/\/# sourceMappingURL=\S+\s*$/);
      let page = await browser.newPage(host.url);
      expect(await served(page, 'own.js')).toEqual(['/assets/', 'a1', 404, 'late']);

      await open(page);
      await publish(folder, release(2));
      await check(page);
      await apply(page);
      await host.stop();
      page = await restart(page);
      expect(await served(page, 'own.js')).toEqual(['/assets/', 'a2', 404, 'late']);
    });
  });
});
