// One run of one reader: worker.mjs <reader> <input> <file of names> [check]. Prints its times, or with `check` a CRC.
import { readFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { READERS } from './readers.mjs';

const [name, input, list, check] = process.argv.slice(2);
const { load, inFlight, isBatch } = READERS[name];
const names = readFileSync(list, 'utf8').split('\n');
const mount = await load();

const start = performance.now();
const read = await mount(input, names[0]);
const mounted = performance.now();

let bytes = 0;
let checksum = 0;
if (check) {
  const batch = new Map();
  if (isBatch) for await (const file of read('')) batch.set(file.path, file.bytes);
  for (const file of names) {
    const data = isBatch ? batch.get(file) : await read(file);
    if (data.length > 0) checksum = crc32(data, checksum);
    bytes += data.length;
  }
} else if (isBatch) {
  for await (const file of read('')) bytes += file.bytes.length;
} else if (inFlight) {
  const queue = names.values();
  const lane = async () => {
    for (const file of queue) {
      const { length } = await read(file);
      bytes += length;
    }
  };
  await Promise.all(Array.from({ length: inFlight }, lane));
} else {
  for (const file of names) bytes += read(file).length;
}
console.log(JSON.stringify({ mount: mounted - start, read: performance.now() - mounted, bytes, checksum }));
