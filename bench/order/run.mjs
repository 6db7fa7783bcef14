// Counts the HTTP requests and bytes of a start-up, from a pack in name order and from one in first-use order.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { HardDiskSource, Vfs, openStorage, pack } from '../../dist/esm/index.js';
import { startCountingHost } from './counting-host.mjs';
import { modelledStartUp, recordedStartUp } from './start-up.mjs';

const STYLES = [
  ['One at a time', 1],
  ['16 at a time', 16],
  ['All at once', Infinity],
];

const kilobytes = (bytes) => `${Math.round(bytes / 1000).toLocaleString('en')} kB`;

/** Mounts the archive and reads the files, which must equal the source's. */
async function measure(archive, source, paths, together) {
  const host = await startCountingHost(archive);
  try {
    const storage = await openStorage(host.url);
    const check = async (path) => {
      const bytes = await storage.readFile(path);
      if (Buffer.compare(bytes, source.readFileSync(path)) !== 0) throw new Error(`${path} differs.`);
    };
    for (let at = 0; at < paths.length; at += together)
      await Promise.all(paths.slice(at, at + together).map(check));
    await storage.close();
    return host.counts;
  } finally {
    host.close();
  }
}

async function compareOrders(source, trace, scratch) {
  const paths = trace ? recordedStartUp(source, trace) : modelledStartUp(source);
  const [byName, byUse] = [join(scratch, 'by-name.jpak'), join(scratch, 'by-use.jpak')];
  const { files } = await pack(source, byName);
  await pack(source, byUse, { order: paths });
  const size = kilobytes(paths.reduce((sum, path) => sum + source.stat(path).size, 0));
  const kind = trace ? 'recorded' : 'modelled';
  console.log(
    `A ${kind} start-up reads ${paths.length} of ${files} files (${size}). Counts include the mount.\n`,
  );
  console.log(
    '| Files are read | Requests, name order | Requests, first-use order | Bytes, name order | Bytes, first-use order |',
  );
  console.log('| --- | ---: | ---: | ---: | ---: |');
  for (const [style, together] of STYLES) {
    const before = await measure(byName, source, paths, together);
    const after = await measure(byUse, source, paths, together);
    const cells = [style, before.requests, after.requests, kilobytes(before.bytes), kilobytes(after.bytes)];
    console.log(`| ${cells.join(' | ')} |`);
  }
}

const { values, positionals: folders } = parseArgs({
  options: { trace: { type: 'string' } },
  allowPositionals: true,
});
if (folders.length === 0) {
  console.error('Usage: node bench/order/run.mjs <folder>... [--trace <trace.json>]');
  process.exit(2);
}
const source = new Vfs();
for (const folder of folders) source.mount(new HardDiskSource(folder, { snapshot: true }));
const scratch = mkdtempSync(join(tmpdir(), 'jade-vfs-order-'));
try {
  await compareOrders(source, values.trace, scratch);
} finally {
  rmSync(scratch, { recursive: true, force: true });
  await source.close();
}
