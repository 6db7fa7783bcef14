// node worker.mjs <folder> <count>: fills one live folder, and looks each file up in another case.
import fs from 'node:fs';
import { HardDiskSource } from '../../dist/esm/index.js';

const [folder, count] = [process.argv[2], Number(process.argv[3])];
const paths = Array.from({ length: count }, (_, number) => `save${number}.json`);

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

// A sync costs the same in any folder, and so much that it would hide a cost that grows.
const writer = new HardDiskSource(folder, { writable: true, fs: { ...fs, fsync: (_, done) => done() } });
const writing = await timed(async () => {
  for (const path of paths) await writer.writeFile(path, '{}');
});
const reader = new HardDiskSource(folder);
const lookingUp = await timed(() => {
  if (!paths.every((path) => reader.exists(path.toUpperCase()))) throw new Error('A file is missing.');
});
fs.rmSync(folder, { recursive: true });
console.log(JSON.stringify({ writing, lookingUp }));
