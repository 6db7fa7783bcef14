// A file's name is checked against its local header when it is read. Damage to the directory can also turn a file
// into a folder or into another file's namesake, which is never read, so those are checked here.
import { codeOf, messageOf, quote } from '../../lib/errors.js';
import { type VirtualStream, readSoon } from '../../lib/streams/virtual-stream.js';
import type { ZipEntry } from './zip-entry.js';

const holdsData = ({ type, size }: ZipEntry): boolean => type === 'directory' && size > 0;

/** What the directory shows by itself, and so is known on mounting. */
export function foldersWithData(entries: readonly ZipEntry[]): string[] {
  return entries
    .filter(holdsData)
    .map(({ path, size }) => `${quote(path)} is named like a folder, so its ${size} bytes are not mounted.`);
}

/** Compares each folder, and each file that a later one of its name hides, with its local header. */
export async function checkUnreadEntries(
  entries: readonly ZipEntry[],
  archive: VirtualStream,
  signal?: AbortSignal,
): Promise<string[]> {
  const winners = new Map(entries.map((entry) => [entry.path, entry]));
  const problems = [];
  for (const entry of entries) {
    const { path, type, offset, headerSize } = entry;
    if (holdsData(entry) || (type === 'file' && winners.get(path) === entry)) continue;
    try {
      entry.measureHeader(await readSoon(archive, Math.max(0, offset), headerSize, { signal }));
    } catch (error) {
      if (codeOf(error) !== 'ERR_VFS_CORRUPT') throw error;
      problems.push(`The entry ${quote(path)} may stand for a file that is lost. ${messageOf(error)}`);
    }
  }
  return problems;
}
