import { PART_SIGNATURE } from '../../lib/bytes/signatures.js';
import { type PackOutput, cannotWrite, outputPath } from '../archive-output.js';
import { inTurn } from './site-folder.js';
import { Site, type SiteJob, type SiteOptions } from './site.js';

/** Puts the parts in place, then the head, and then deletes the parts that are no longer kept. */
export function writeInParts<Summary extends { storedSize: number }>(
  to: PackOutput,
  options: SiteOptions,
  job: SiteJob,
  write: (site: Site) => Promise<Summary>,
): Promise<Summary & { parts: string[]; newParts: string[] }> {
  const { signal, warn } = job;
  const head = outputPath(to)!;
  return inTurn(head, signal, async () => {
    const site = await Site.open(head, options, job, (error) => cannotWrite(String(to), error));
    const summary = await write(site).catch(async (error) => {
      await site.undo();
      throw error;
    });
    await site.prune();
    if (summary.storedSize > options.partSize) {
      const message = `The head has ${summary.storedSize} bytes, more than a part. It takes about 50 for each file, and is never split.`;
      warn({ message });
    }
    const storedSize = site.parts.reduce(
      (sum, { size }) => sum + PART_SIGNATURE.length + size,
      summary.storedSize,
    );
    return { ...summary, storedSize, parts: site.parts.map(({ name }) => name), newParts: site.newParts };
  });
}
