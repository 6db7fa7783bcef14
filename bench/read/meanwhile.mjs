// node --expose-gc meanwhile.mjs <archive>: what readFiles of everything costs the rest of the program.
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { Vfs, openStorage } from '../../dist/esm/index.js';

const BYTES_BETWEEN_LOOKS = 8 * 2 ** 20;

const vfs = new Vfs();
vfs.mount(await openStorage(process.argv[2]));

/** Memory that is in use. It waits first, so that the reads get as far ahead of the loop as they will. */
async function inUse() {
  await sleep(30);
  // Buffers are freed in the background, and the second collection waits for those of the first.
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

const before = await inUse();
const delays = monitorEventLoopDelay({ resolution: 1 });
let largest = 0;
delays.enable();
// It measures from its timer's first tick on.
await sleep(5);
for await (const { bytes } of vfs.readFiles('')) largest = Math.max(largest, bytes.length);
delays.disable();

let [most, sinceLook] = [0, Infinity];
for await (const { bytes } of vfs.readFiles('')) {
  if ((sinceLook += bytes.length) < BYTES_BETWEEN_LOOKS) continue;
  most = Math.max(most, await inUse());
  sinceLook = 0;
}
console.log(JSON.stringify({ delay: delays.percentile(99) / 1e6, held: most - before - largest }));
