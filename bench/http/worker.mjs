// Mounts an archive at a URL with one reader, reads some files, and prints what that took.
import { readFileSync } from 'node:fs';

const { reader, url, paths, inFlight, withMount } = JSON.parse(readFileSync(process.argv[2], 'utf8'));

/** Each loads its library, and gives a function that mounts. That gives a function that reads a file. */
const READERS = {
  async 'jade-vfs'() {
    const { openStorage } = await import('../../dist/esm/index.js');
    return async () => {
      const storage = await openStorage(url);
      return (path) => storage.readFile(path);
    };
  },

  async 'zip.js'() {
    const zip = await import('@zip.js/zip.js');
    zip.configure({ useWebWorkers: false });
    return async () => {
      // Its cheapest way in: one request for both the size and the end of the archive.
      const host = new zip.HttpRangeReader(url, { combineSizeEocd: true });
      const entries = new Map(
        (await new zip.ZipReader(host).getEntries()).map((entry) => [entry.filename, entry]),
      );
      return (path) => entries.get(path).getData(new zip.Uint8ArrayWriter());
    };
  },
};

// Node loads its HTTP client on first use, which is no part of either reader.
await (await fetch(url, { method: 'HEAD' })).arrayBuffer();

const counts = { requests: 0, bytes: 0 };
const realFetch = fetch;
const answers = [];
globalThis.fetch = (address, options) => {
  counts.requests++;
  const answer = realFetch(address, options).then((response) => {
    if (options.method !== 'HEAD') counts.bytes += Number(response.headers.get('Content-Length'));
    return response;
  });
  answers.push(answer);
  return answer;
};

const mount = await READERS[reader]();
const start = performance.now();
const readFile = await mount();
if (!withMount) Object.assign(counts, { requests: 0, bytes: 0 });
let read = 0;
const take = (path) => readFile(path).then((bytes) => (read += bytes.length));
const queue = paths.values();
const lane = async () => {
  for (const path of queue) await take(path);
};
await Promise.all(Array.from({ length: inFlight ?? paths.length }, lane));
const milliseconds = performance.now() - start;
// What was asked for ahead counts too.
await Promise.all(answers);
process.stdout.write(JSON.stringify({ ...counts, read, milliseconds }), () => process.exit());
