import { createHash } from 'node:crypto';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { openStorage } from '../../index.js';
import { bundleForBrowser, describeInBrowser, useBrowser } from '../support/browser.js';
import { asarOf, flipped, pakOf, wadOf, zipOf } from '../support/foreign-archives.js';
import { startHost } from '../support/range-host.js';
import { expectBytes, prose, tempFolder } from '../support/trees.js';

const secret = 'sésame';
const LARGE = prose(1_200_000);
const SMALL = LARGE.subarray(0, 300_001);
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
const fixture = (path) => readFileSync(join(__dirname, 'tofupak/fixtures', path));

describeInBrowser('foreign formats in a browser', () => {
  const browser = useBrowser();
  const scripts = {};
  beforeAll(async () => {
    const folder = tempFolder();
    await bundleForBrowser("import * as jade from 'jade-vfs'; globalThis.jade = jade;", folder);
    for (const name of readdirSync(folder)) scripts[name] = readFileSync(join(folder, name));
  });

  async function pageWith(files) {
    const host = await startHost({
      'index.html': Buffer.from('<script type="module" src="main.js"></script>'),
      ...scripts,
      ...files,
    });
    host.bend = (serve, { url }) =>
      serve({ headers: { 'Content-Type': url.endsWith('.js') ? 'text/javascript' : 'text/html' } });
    return { page: await browser.newPage(host.url()), host };
  }

  /** The hashes of the file read asynchronously, then synchronously, then in two parts; or the error's code. */
  function hashesIn(page, url, path) {
    return page.evaluate(
      async ({ url, path, secret }) => {
        const hash = async (...parts) => {
          const bytes = await crypto.subtle.digest('SHA-256', await new Blob(parts).arrayBuffer());
          return [...new Uint8Array(bytes)].map((byte) => byte.toString(16).padStart(2, '0')).join('');
        };
        try {
          const archive = await globalThis.jade.openStorage(url, { secret });
          const first = await hash(await archive.readFile(path));
          await archive.preload(path);
          const stream = archive.open(path);
          return [
            first,
            await hash(archive.readFileSync(path)),
            await hash(stream.readSync(0, 999), await stream.read(999)),
          ];
        } catch (error) {
          return error.code ?? error.stack;
        }
      },
      { url, path, secret },
    );
  }

  test('every format, method and cipher is read in both forms, with no polyfill', async () => {
    const zip = (data, kind) => [
      zipOf([{ name: '' }, { name: Buffer.of(0x99), data, ...kind }], { zip64: true }),
      'Ö',
      data,
    ];
    const noise = ['assets/noise.bin', fixture('source/assets/noise.bin')];
    const cases = {
      stored: zip(LARGE, { method: 0 }),
      small: zip(SMALL, {}),
      large: zip(LARGE, {}),
      deflate64: zip(SMALL, { method: 9 }),
      zipCrypto: zip(SMALL, { password: secret }),
      aes192: zip(SMALL, { password: secret, aes: 192, method: 0 }),
      aes256: zip(SMALL, { password: secret, aes: 256 }),
      wad: [wadOf([['A', SMALL]]), 'a', SMALL],
      pak: [pakOf([['a', SMALL]]), 'a', SMALL],
      asar: [asarOf({ a: SMALL }, { blockSize: 100_000 }), 'a', SMALL],
      tofuA: [fixture('A1-v0.6.1-encrypted.pak'), ...noise],
      tofuD: [fixture('D-master-encrypted.pak'), ...noise],
    };
    const { page, host } = await pageWith(
      Object.fromEntries(Object.entries(cases).map(([name, [bytes]]) => [name, bytes])),
    );
    for (const [name, [, path, data]] of Object.entries(cases)) {
      expect([name, await hashesIn(page, host.url(name), path)]).toEqual([name, Array(3).fill(sha256(data))]);
    }
  });

  test('damage is an error', async () => {
    const { page, host } = await pageWith({ zip: flipped(zipOf([{ name: 'a', data: SMALL }]), 5000) });
    expect(await hashesIn(page, host.url('zip'), 'a')).toBe('ERR_VFS_CORRUPT');
  });

  test('a ZIP that is written there is read by Node', async () => {
    const { page, host } = await pageWith({ large: LARGE });
    const written = await page.evaluate(async (url) => {
      const { MemorySource, pack } = globalThis.jade;
      const large = new Uint8Array(await (await fetch(url)).arrayBuffer());
      let text = '';
      const write = async (chunk) => chunk.forEach((byte) => (text += String.fromCharCode(byte)));
      const output = { write, close: async () => {}, abort: async () => {} };
      await pack(new MemorySource({ large, small: large.subarray(0, 999) }), output, { format: 'zip' });
      return btoa(text);
    }, host.url('large'));
    const zip = await openStorage(Buffer.from(written, 'base64'));
    expectBytes(zip.readFileSync('large'), LARGE);
    expectBytes(zip.readFileSync('small'), LARGE.subarray(0, 999));
    expect(zip.info.size).toBeLessThan(LARGE.length * 0.7);
  });
});
