import { withLock } from '../../io/disk/process-lock.js';
import { PART_SIGNATURE } from '../../lib/bytes/signatures.js';
import type { WriteJob } from '../../lib/plugins/archive-format.js';
import { type PackOutput, cannotWrite, outputPath } from '../archive-output.js';
import { Site } from './site.js';

/**
 * Puts the parts in place, then the head, and then deletes the parts that are no longer kept. Packs to one head take
 * turns, since one may delete a part that the other would keep.
 */
export function writeInParts<Summary extends { storedSize: number }>(
  to: PackOutput,
  options: { partSize: number; keep: number | undefined },
  { limits, signal, warn }: Pick<WriteJob, 'limits' | 'signal' | 'warn'>,
  write: (site: Site) => Promise<Summary>,
): Promise<Summary & { parts: string[]; newParts: string[] }> {
  const head = outputPath(to)!;
  return withLock(head, signal, async () => {
    const site = await Site.open(head, options, limits, (error) => cannotWrite(String(to), error));
    const summary = await write(site).catch(async (error) => {
      await site.undo(limits);
      throw error;
    });
    await site.prune(limits, warn);
    if (summary.storedSize > options.partSize) {
      const message = `The head has ${summary.storedSize} bytes, more than a part. It takes about 50 for each file, and is never split.`;
      warn({ message });
    }
    const storedSize = site.parts.reduce(
      (sum, { size }) => sum + PART_SIGNATURE.length + size,
      summary.storedSize,
    );
    return { ...summary, storedSize, parts: site.parts.map(({ name }) => name), newParts: site.added };
  });
}
