/* global jade */
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { MemorySource, generateSigningKeys, pack } from '../../index.js';
import { describeWithNginx, useBrowser } from '../support/browser.js';
import { bound, inserted, version } from '../support/releases.js';
import { useSite } from '../support/site.js';
import { KEY, tempFolder } from '../support/trees.js';

/** Runs in the page. Gives every file's bytes as a checksum. */
async function play({ name, ...options }) {
  const store = await jade.openIndexedDb(name, { inMemory: false });
  const cache = new jade.HttpCache(store, { maxBytes: 50_000_000 });
  const game = await jade.openStorage(`${name}/game.jpak`, { ...options, cache, retries: 0 });
  const crcOf = (bytes) => {
    let crc = -1;
    for (const byte of bytes) {
      crc ^= byte;
      for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
    }
    return ~crc >>> 0;
  };
  const sums = {};
  for await (const { path, bytes } of game.readFiles('')) sums[path] = crcOf(bytes);
  await game.close();
  await store.close();
  return sums;
}

describeWithNginx('a returning player in Chromium', () => {
  const browser = useBrowser();
  const site = useSite();

  test.each([
    ['plain', {}],
    ['published', { partSize: 300_000, secret: KEY, signs: true }],
  ])(
    'fetches only what changed of a %s archive, and then starts offline',
    async (name, { signs, ...options }) => {
      const { signingKey, publicKey } = signs ? await generateSigningKeys() : {};
      const page = await browser.newPage(site.url);
      const [head, older] = [join(site.folder, name, 'game.jpak'), join(tempFolder(), 'older.jpak')];
      const sent = () =>
        site.requests().reduce((sum, { path, bytes }) => sum + (path.startsWith(`/${name}/`) ? bytes : 0), 0);
      const visit = async (files) => {
        const before = sent();
        const sums = await page.evaluate(play, { name, publicKey, secret: options.secret });
        expect(sums).toEqual(
          Object.fromEntries(Object.entries(files).map(([path, bytes]) => [path, crc32(bytes)])),
        );
        return sent() - before;
      };

      await pack(new MemorySource(version(1)), older);
      await pack(older, head, { ...options, signingKey, release: 1 });
      expect(await visit(version(1))).toBeGreaterThan(1_600_000);

      const files = version(2, { 'world.dat': inserted(version(1)['world.dat'], 77) });
      await pack(new MemorySource(files), head, { ...options, signingKey, release: 2, deltaFrom: [older] });
      await page.reload();
      expect(await visit(files)).toBeLessThan(bound(4));
      expect(await visit(files)).toBe(56);
      await page.route(`**/${name}/*`, (route) => route.abort());
      expect(await visit(files)).toBe(0);
    },
  );
});
