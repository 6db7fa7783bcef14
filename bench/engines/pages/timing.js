// What the three engines' pages share. The query names the list of files, and the setting to load them with.
import { openStorage } from '../../../dist/web/index.js';

const query = new URLSearchParams(location.search);
export const setting = query.get('setting');
/** Sprite sheets that hold all the files. */
export const sheets = query.get('sheets')?.split(',');
const isPacked = query.has('packed');

/** Chromium fails a page's requests if it has much over a thousand at once. */
export const MOST_AT_ONCE = isPacked ? Infinity : 512;

/** Resolves to each URL's result. */
export async function loadEach(urls, load) {
  const results = [];
  const left = urls.entries();
  const work = async () => {
    for (const [index, url] of left) results[index] = await load(url);
  };
  await Promise.all(Array.from({ length: Math.min(urls.length, MOST_AT_ONCE) }, work));
  return results;
}

/** `load` gives textures, and `upload` puts one on the GPU and gives its width. Mounting is timed too. */
export async function time({ attach, load, upload, gl }) {
  const paths = await (await fetch(`${query.get('files')}.json`)).json();
  const urls = paths.map((path) => `loose/${path.split('/').map(encodeURIComponent).join('/')}`);
  // The browser is still starting.
  await new Promise((resolve) => setTimeout(resolve, 1500));
  performance.setResourceTimingBufferSize(1e5);
  performance.clearResourceTimings();

  const start = performance.now();
  if (isPacked) attach(await openStorage(query.get('packed') || 'game.jpak'), { base: 'loose/' });
  const textures = await load(urls);
  const loaded = performance.now() - start;
  const widths = textures.reduce((sum, texture) => sum + upload(texture), 0);
  // It returns once the GPU has caught up.
  gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  const usable = performance.now() - start;

  const requests = performance.getEntriesByType('resource').filter(({ name }) => name.startsWith('https:'));
  if (requests.some(({ nextHopProtocol }) => nextHopProtocol === 'http/1.1')) throw new Error('No HTTP/2.');
  if (isPacked && requests.some(({ name }) => name.includes('/loose/')))
    throw new Error('A loose file was read.');
  console.log(`RESULT ${JSON.stringify({ loaded, usable, widths, requests: requests.length })}`);
}
