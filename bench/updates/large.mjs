// Sizes that must not be held in memory. It needs 20 GB of disk.
import { execFile } from 'node:child_process';
import { createCipheriv } from 'node:crypto';
import { appendFileSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { pack } from '../../dist/esm/index.js';
import { benchFile } from '../measure.mjs';

/** Runs a job of `worker.mjs`, while this process goes on as its host. */
export const run = async (...parameters) =>
  JSON.parse(
    (await promisify(execFile)(process.execPath, [benchFile('updates/worker.mjs'), ...parameters])).stdout,
  );

/** Writes bytes that do not compress. `edit` may change each mebibyte. */
export function writeNoise(folder, name, mebibytes, edit = (bytes) => bytes) {
  mkdirSync(folder, { recursive: true });
  const cipher = createCipheriv('aes-128-ctr', Buffer.alloc(16, name), Buffer.alloc(16));
  for (let step = 0; step < mebibytes; step++)
    appendFileSync(join(folder, name), edit(cipher.update(Buffer.alloc(2 ** 20)), step));
  return folder;
}

export const insertingAt = (where) => (bytes, step) =>
  step === where ? Buffer.concat([Buffer.from('ten bytes!'), bytes]) : bytes;

export async function largeTargets({ host, site, scratch }) {
  const folder = join(scratch, 'large');
  const older = writeNoise(join(folder, 'old'), 'a', 1024);
  const newer = writeNoise(join(folder, 'new'), 'a', 1024, insertingAt(500));
  const delta = await run('diff', older, newer, join(folder, 'patch.jpak'));
  const patchSize = statSync(join(folder, 'patch.jpak')).size;
  rmSync(newer, { recursive: true });
  writeNoise(older, 'b', 4096);
  await pack(older, join(site, 'large.jpak'));
  rmSync(folder, { recursive: true });
  const pulled = await run('pull', host.url('large.jpak'), join(folder, 'game.jpak'));
  return [
    [
      `Memory for a delta between two 1 GiB files (a patch of ${Math.round(patchSize / 1000)} kB)`,
      delta.memory,
      'at most',
      1000,
      'MB',
    ],
    [`Memory for a pull of 5 GiB (${Math.round(pulled.time / 1000)} s)`, pulled.memory, 'at most', 256, 'MB'],
  ];
}
