// Faults of a .jpak that reading every file would not show. Only `verify` looks for them.
import { messageOf } from '../../lib/errors.js';
import { drain } from '../../lib/streams/drain.js';
import { readExtension } from './container.js';
import { readDeltaList } from './delta/delta-list.js';
import type { JpakIndex } from './jpak-index.js';
import { damagedParts } from './parts/damaged-parts.js';

export async function findProblems(index: JpakIndex, signal?: AbortSignal): Promise<string[]> {
  const problems: string[] = [];
  const check = async (what: string, run: () => Promise<unknown>): Promise<void> => {
    try {
      await run();
    } catch (error) {
      signal?.throwIfAborted();
      problems.push(`${what} cannot be read. ${messageOf(error)}`);
    }
  };
  await check('The bytes after the index', () =>
    readExtension(index.archive, index.container.trailer, { limits: index.limits, signal }),
  );
  await check('The content hashes', () => drain(index.openHashes(), { signal }));
  await check('The deltas', async () => {
    const deltas = await readDeltaList(index, { signal });
    for (const delta of deltas) await drain(delta.open(), { signal });
  });
  return [...problems, ...(await damagedParts(index, { signal })).values()];
}
