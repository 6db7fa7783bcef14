import { PART_SIGNATURE } from '../../lib/bytes/signatures.js';
import type { WriteJob } from '../../lib/plugins/archive-format.js';
import { type PackOutput, cannotWrite, outputPath } from '../archive-output.js';
import { Site, inTurn } from './site.js';

/** Puts the parts in place, then the head, and then deletes the parts that are no longer kept. */
export function writeInParts<Summary extends { storedSize: number }>(
  to: PackOutput,
  options: { partSize: number; keep: number | undefined },
  job: Pick<WriteJob, 'limits' | 'secret' | 'signal' | 'warn'>,
  write: (site: Site) => Promise<Summary>,
): Promise<Summary & { parts: string[]; newParts: string[] }> {
  const { limits, signal, warn } = job;
  const head = outputPath(to)!;
  return inTurn(head, signal, async () => {
    const site = await Site.open(head, options, job, (error) => cannotWrite(String(to), error));
    const summary = await write(site).catch(async (error) => {
      await site.undo(limits);
      throw error;
    });
    await site.prune(job);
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
