// Which heads and parts lie in an upload folder, and which of the parts may go.
import { disk } from '#disk';
import { stemOf } from '../../formats/jpak/parts/part-list.js';
import { FileStream } from '../../io/disk/file-stream.js';
import { call, unlessMissing } from '../../io/disk/file-system.js';
import { withLock } from '../../io/disk/process-lock.js';
import { equalBytes } from '../../lib/bytes/bytes.js';
import { PART_SIGNATURE } from '../../lib/bytes/signatures.js';
import { codeOf, messageOf, quote } from '../../lib/errors.js';
import type { Limits } from '../../lib/limits.js';
import type { WriteJob } from '../../lib/plugins/archive-format.js';
import { withStream } from '../../lib/streams/virtual-stream.js';
import { type Version, factsAt, namesIn } from '../head-facts.js';

/** What the names of a head's parts begin with: its own name, without its ending and what a URL or Windows would trip on. */
export const stemFor = (head: string): string =>
  disk.path
    .parse(head)
    .name.replace(/[^\w.-]+/g, '_')
    .replace(/^[._]+/, '')
    .slice(0, 100) || 'part';

/** Whether a file is the archive at `head`, or is named like one of its parts. */
export function isOwnOutput(head: string, file: string | undefined): boolean {
  if (!file?.endsWith('.bin')) return file === head;
  const { dirname, basename } = disk.path;
  return file === head || (dirname(file) === dirname(head) && stemOf(basename(file)) === stemFor(head));
}

/** What all the heads in a folder name. A copy of a head shares its parts, and two names may give one stem. */
async function namedIn(folder: string, limits: Limits): Promise<Set<string>> {
  const versions: Version[] = [];
  for (const name of disk.fs.readdirSync(folder).filter((one) => stemOf(one) === undefined)) {
    const path = disk.path.join(folder, name);
    if (unlessMissing(() => disk.fs.statSync(path))?.isFile())
      versions.push(...(await factsAt(path, limits)).history);
  }
  return namesIn(versions);
}

/** The parts in the head's folder that have one of these stems, also those of a pack that was killed. */
export async function partsBeside(head: string, stems: readonly string[]): Promise<string[]> {
  const folder = disk.path.dirname(head);
  const parts: string[] = [];
  for (const entry of disk.fs.readdirSync(folder, { withFileTypes: true })) {
    if (!entry.isFile() || !stems.includes(stemOf(entry.name)!)) continue;
    const file = unlessMissing(() => new FileStream(disk.fs, disk.path.join(folder, entry.name)));
    const start = file && (await withStream(file, () => file.read(0, PART_SIGNATURE.length)));
    if (start && equalBytes(start, PART_SIGNATURE)) parts.push(entry.name);
  }
  return parts;
}

export const removePart = (head: string, name: string): Promise<void> =>
  call((done) => disk.fs.unlink(disk.path.join(disk.path.dirname(head), name), done));

/** Packs into one folder take turns, since one may delete a part that the other would keep. */
export const inTurn = <T>(head: string, signal: AbortSignal | undefined, job: () => Promise<T>): Promise<T> =>
  withLock(disk.path.join(disk.path.dirname(head), 'parts'), signal, job);

export type Pruning = Pick<WriteJob, 'limits' | 'warn'>;

/** Deletes those of these parts that no head in the folder names. */
export async function removeUnnamed(
  head: string,
  parts: readonly string[],
  { limits, warn }: Pruning,
): Promise<void> {
  if (parts.length === 0) return;
  const named = await namedIn(disk.path.dirname(head), limits);
  for (const name of parts.filter((one) => !named.has(one))) {
    await removePart(head, name).catch((cause) => {
      if (codeOf(cause) !== 'ENOENT')
        warn({ message: `The old part ${quote(name)} cannot be deleted: ${messageOf(cause)}`, cause });
    });
  }
}

export const partsStay = ({ warn }: Pruning, cause: unknown): void =>
  warn({ message: `The old parts stay, since another head may name them: ${messageOf(cause)}`, cause });

/** Once an archive in one file is in place: deletes the parts of a head that was there. It never fails. */
export async function removeFormerParts(archive: string, job: Pruning): Promise<void> {
  try {
    const parts = await partsBeside(archive, [stemFor(archive)]);
    if (parts.length > 0) await inTurn(archive, undefined, () => removeUnnamed(archive, parts, job));
  } catch (cause) {
    partsStay(job, cause);
  }
}
