// One measured job in a process of its own. It prints its time and its peak memory.
import { diff, openStorage, pull } from '../../dist/esm/index.js';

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
  diff: (older, newer, to) => diff(older, newer, to, { delta: true }),
};

const [name, ...parameters] = process.argv.slice(2);
const began = performance.now();
await JOBS[name](...parameters);
console.log(
  JSON.stringify({ time: performance.now() - began, memory: (process.resourceUsage().maxRSS * 1024) / 1e6 }),
);
