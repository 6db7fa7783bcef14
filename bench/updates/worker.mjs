// One measured job in a process of its own. It prints its time, its peak memory, and the bytes that it read and wrote.
import { existsSync, readFileSync } from 'node:fs';
import { checkForUpdate, diff, openStorage, pull, rollBack } from '../../dist/esm/index.js';

const JOBS = {
  async read(path, publicKey) {
    const source = await openStorage(path, { publicKey });
    for await (const file of source.readFiles('')) void file;
  },
  async readEach(path, publicKey) {
    const source = await openStorage(path, { publicKey });
    for (const file of source.getFiles('', { recurse: true })) source.readFileSync(file);
  },
  pull: (from, to) => pull(from, to),
  update: async (from, to) => (await checkForUpdate(from, to))?.apply(),
  rollBack: (to) => rollBack(to),
  diff: (older, newer, to) => diff(older, newer, to, { delta: true }),
};

/** Sockets, and code that is loaded on first use, count too. */
function bytesSoFar() {
  const counts = existsSync('/proc/self/io') ? readFileSync('/proc/self/io', 'utf8') : '';
  return [...counts.matchAll(/^[rw]char: (\d+)/gm)].map(([, count]) => Number(count));
}

const [name, ...parameters] = process.argv.slice(2);
const [began, before] = [performance.now(), bytesSoFar()];
await JOBS[name](...parameters);
const [read, written] = bytesSoFar().map((count, at) => count - before[at]);
console.log(
  JSON.stringify({
    time: performance.now() - began,
    read,
    written,
    memory: (process.resourceUsage().maxRSS * 1024) / 1e6,
  }),
);
