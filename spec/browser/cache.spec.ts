/* global jade */
import { join } from 'node:path';
import { MemorySource, pack } from '../../index.js';
import { describeWithNginx, useBrowser } from '../support/browser.js';
import { tile, version } from '../support/releases.js';
import { useSite } from '../support/site.js';
import { noise } from '../support/trees.js';

/** Runs in the page, and leaves the archive open as `game`. */
async function open(name) {
  const store = await jade.openIndexedDb(name, { inMemory: false });
  const cache = new jade.HttpCache(store, { maxBytes: 50_000_000 });
  window.warnings = [];
  const onWarning = ({ message }) => window.warnings.push(message);
  window.game = await jade.openStorage(`${name}/game.jpak`, { cache, onWarning, retries: 0 });
}

describeWithNginx('the cache in Chromium', () => {
  const browser = useBrowser();
  const site = useSite();
  const publish = (name, files, options?) =>
    pack(new MemorySource(files), join(site.folder, name, 'game.jpak'), options);

  test('downloads an update beside the running game, which then starts offline on it', async () => {
    const options = { partSize: 300_000, keep: 1 };
    await publish('update', version(1), { ...options, release: 1 });
    const page = await browser.newPage(site.url);
    await page.evaluate(open, 'update');
    await page.evaluate(() => window.game.prefetch('tiles'));
    await publish('update', version(2, { 'a.dat': noise(50, 5) }), { ...options, release: 2 });
    const seen = await page.evaluate(async () => {
      const update = await jade.checkForUpdate(window.game);
      await update.apply();
      return [update.release, (await window.game.readFile('world.dat')).length];
    });
    expect(seen).toEqual([2, 400_000]);
    await page.route('**/update/*', (route) => route.abort());
    await page.reload();
    await page.evaluate(open, 'update');
    const read = (path) => page.evaluate(async (one) => [...(await window.game.readFile(one))], path);
    expect(await read(tile(101))).toEqual([...version(2)[tile(101)]]);
  });

  test('leaves room in a full quota, and gives way to a save that needs more', async () => {
    await publish(
      'quota',
      Object.fromEntries(Array.from({ length: 100 }, (_, at) => [`${at}`, noise(100_000, at + 1)])),
    );
    const page = await browser.newPage(site.url);
    const devTools = await page.context().newCDPSession(page);
    await devTools.send('Storage.overrideQuotaForOrigin', {
      origin: new URL(site.url).origin,
      quotaSize: 6_000_000,
    });
    await page.evaluate(open, 'quota');
    const sizes = await page.evaluate(async () => {
      const saves = await jade.openIndexedDb('saves');
      await window.game.prefetch('', { onWarning() {} });
      const random = (size) => Uint8Array.from({ length: size }, () => Math.random() * 256);
      const { usage } = await navigator.storage.estimate();
      await saves.writeFile('small', random(300_000));
      await saves.writeFile('large', random(2_000_000));
      return { usage, saved: saves.list().map(({ size }) => size), warnings: window.warnings };
    });
    expect(sizes).toMatchObject({
      saved: [2_000_000, 300_000],
      warnings: [expect.stringContaining('cannot be cached')],
    });
    expect(sizes.usage).toBeLessThan(5_700_000);
  });

  test('stores what a game with frames of 100 ms has read within five seconds', async () => {
    await publish('slow', version(1));
    const paths = Array.from({ length: 30 }, (_, at) => tile(20 + 12 * at));
    const page = await browser.newPage(site.url);
    await page.evaluate(open, 'slow');
    await page.evaluate(async (all) => {
      setInterval(() => {
        for (const end = performance.now() + 100; performance.now() < end;);
      });
      await Promise.all(all.map((path) => window.game.readFile(path)));
      await new Promise((resolve) => setTimeout(resolve, 5000));
    }, paths);
    await page.reload();
    await page.evaluate(open, 'slow');
    expect(await page.evaluate((all) => window.game.downloadSize(all), paths)).toBe(0);
  });
});
