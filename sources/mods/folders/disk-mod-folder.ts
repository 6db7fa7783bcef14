import { disk } from '#disk';
import { CACHE_FILE } from '../../../formats/cache-names.js';
import { AtomicOutput } from '../../../io/disk/atomic-output.js';
import { stampOf } from '../../../io/disk/file-stream.js';
import { eventualRealPath, unlessMissing } from '../../../io/disk/file-system.js';
import { withLock } from '../../../io/disk/process-lock.js';
import { removeFile, removeHeldFiles, replaceFile } from '../../../io/disk/replace-file.js';
import { syncFolder } from '../../../io/disk/syncing.js';
import { removeTemporary, sweepFolder, temporaryPathIn } from '../../../io/disk/temporary-files.js';
import { watchPath } from '../../../io/disk/watching/watch-path.js';
import { VfsError, explain, quote } from '../../../lib/errors.js';
import { withOutput } from '../../../lib/streams/virtual-stream.js';
import { type WriteData, withData } from '../../../lib/streams/write-data.js';
import type { Candidate } from '../mod-candidates.js';
import { isNeverMod } from '../mod-names.js';
import type { ModFolder } from './mod-folder.js';

/** Why something that the folder lists is not there. */
function whyMissing(path: string): VfsError | undefined {
  if (disk.fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink())
    return new VfsError('ENOENT', 'It is a link that leads nowhere.');
  return path.includes('\ufffd')
    ? new VfsError('EINVAL', 'Its name is not valid UTF-8. Rename it.')
    : undefined;
}

/** What lies at an absolute path, as a possible mod. */
export function describePath(path: string, isMeant: boolean): Candidate {
  const name = disk.path.basename(path);
  const unknown = { name, fileName: name, path, isFolder: false, isMeant: true, stamp: '' };
  try {
    // A link is followed wherever it leads, since that is how a modder installs a working copy.
    const stats = unlessMissing(() => disk.fs.statSync(path));
    if (!stats) return { ...unknown, obstacle: whyMissing(path) };
    if (stats.isDirectory()) return { ...unknown, isFolder: true };
    return { ...unknown, isMeant, isEmpty: stats.size === 0, stamp: `${stampOf(stats)}:${stats.ctimeMs}` };
  } catch {
    // Opening it reports why.
    return unknown;
  }
}

/** Whether a folder holds the cache of decoded archives, at any depth, and nothing else. */
function isCache(folder: string): boolean {
  try {
    const entries = disk.fs
      .readdirSync(folder, { withFileTypes: true })
      .filter(({ name }) => !isNeverMod(name));
    return (
      entries.length > 0 &&
      entries.every((entry) => entry.isDirectory() || CACHE_FILE.test(entry.name)) &&
      entries.every((entry) => !entry.isDirectory() || isCache(disk.path.join(folder, entry.name)))
    );
  } catch {
    // Opening it reports why.
    return false;
  }
}

/** Mods in a folder on a disk. A `HardDiskSource` would not do, since it sees no link that leaves its folder. */
export class DiskModFolder implements ModFolder {
  /** `location` is absolute. */
  constructor(readonly location: string) {}

  names(): string[] {
    try {
      return unlessMissing(() => disk.fs.readdirSync(this.location)) ?? [];
    } catch (error) {
      throw explain(error, `Cannot look for mods in ${quote(this.location)}`, { path: this.location });
    }
  }

  pathOf(name: string): string {
    return disk.path.join(this.location, name);
  }

  describe(name: string, isMeant: boolean): Candidate | undefined {
    const candidate = describePath(this.pathOf(name), isMeant);
    return (candidate.isFolder ? isCache(candidate.path) : CACHE_FILE.test(name)) ? undefined : candidate;
  }

  async read(name: string, admit: (size: number) => void): Promise<Uint8Array> {
    const path = this.pathOf(name);
    admit(unlessMissing(() => disk.fs.statSync(path))?.size ?? 0);
    return unlessMissing(() => disk.fs.readFileSync(path)) ?? new Uint8Array();
  }

  write(path: string, data: WriteData): Promise<void> {
    const target = eventualRealPath(disk.fs, this.pathOf(path));
    return withData(data, (fill) => withOutput(new AtomicOutput(disk.fs, target), fill));
  }

  async rename(from: string, to: string): Promise<void> {
    await replaceFile(disk.fs, this.pathOf(from), this.pathOf(to));
    await syncFolder(disk.fs, this.location);
  }

  async remove(name: string): Promise<void> {
    const { fs } = disk;
    const path = this.pathOf(name);
    if (!fs.lstatSync(path).isDirectory()) {
      await removeFile(fs, path, this.location);
      return syncFolder(fs, this.location);
    }
    const leaving = temporaryPathIn(this.location);
    await this.rename(name, disk.path.basename(leaving));
    // The mod is gone. A later sweep takes what is left of it.
    await removeHeldFiles(fs, leaving, this.location)
      .then(() => removeTemporary(fs, leaving))
      .catch(() => {});
  }

  locked<T>(name: string, task: () => Promise<T>): Promise<T> {
    return withLock(this.pathOf(name), undefined, () => sweepFolder(disk.fs, this.location).then(task));
  }

  watch(onChange: () => void, onError: (error: unknown) => void, name?: string): () => void {
    return watchPath(this.pathOf(name ?? ''), onChange, onError, { looksInside: name === undefined });
  }
}
