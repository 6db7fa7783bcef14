import type { Stats } from 'node:fs';
import { disk } from '#disk';
import { VfsError, quote } from '../../lib/errors.js';
import { formatPath, joinPath, partsOf } from '../../lib/paths/path.js';
import type { FileSource } from '../../lib/file-source.js';
import type { ArchiveContext } from '../../lib/plugins/archive-format.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import { FileStream } from '../../io/disk/file-stream.js';
import { DiskParts } from '../../io/disk/disk-parts.js';
import { absolutePath, eventualRealPath, unlessMissing } from '../../io/disk/file-system.js';
import { HardDiskSource } from '../hard-disk/hard-disk-source.js';
import { followFile } from './follow-file.js';
import type { HostStream, OpenArchive } from './open-archive.js';
import type { Follow } from './storage-source.js';

type OpenNested = (from: string | VirtualStream) => Promise<FileSource>;

/** A file of an archive, whose closing closes that archive too. */
function owning(archive: FileSource, stream: VirtualStream): VirtualStream {
  return {
    size: stream.size,
    nesting: stream.nesting,
    read: (offset, length, options) => stream.read(offset, length, options),
    readSync: (offset, length) => stream.readSync!(offset, length),
    close: () => stream.close().finally(() => archive.close()),
  };
}

/** Opens the file at `parts` in an archive, going through any further archives on the way. Takes `archive` over. */
async function openInside(
  archive: FileSource,
  parts: string[],
  openNested: OpenNested,
): Promise<VirtualStream> {
  try {
    const pathTo = (depth: number): string => formatPath(parts.slice(0, depth + 1).reduce(joinPath));
    const depth = parts.findIndex((_, index) => archive.stat(pathTo(index))?.type === 'file');
    const stream = owning(archive, archive.open(pathTo(depth < 0 ? parts.length : depth)));
    const rest = parts.slice(depth + 1);
    return rest.length === 0 ? stream : await openInside(await openNested(stream), rest, openNested);
  } catch (error) {
    await archive.close();
    throw error;
  }
}

/** Electron's `fs` shows a file that is named `.asar` as a folder, except while `process.noAsar` is set. */
function asPlainFile<T>(path: string, use: () => T): T {
  if (!/\.asar$/i.test(path)) return use();
  const electron = process as { noAsar?: boolean };
  const before = electron.noAsar;
  electron.noAsar = true;
  try {
    return use();
  } finally {
    electron.noAsar = before;
  }
}

/** Opens the file at an absolute path, which may go on inside an archive, as in `mods.zip/maps/e1.wad`. */
async function openOnDisk(path: string, openNested: OpenNested): Promise<HostStream> {
  const { fs, path: paths } = disk;
  let existing = path;
  let stats;
  const look = (): Stats | undefined => asPlainFile(path, () => unlessMissing(() => fs.statSync(existing)));
  while (!(stats = look()) && paths.dirname(existing) !== existing) {
    existing = paths.dirname(existing);
  }
  if (existing === path) {
    if (stats?.isDirectory()) throw new VfsError('EISDIR', 'It is a folder. A HardDiskSource opens those.');
    if (stats?.isFile()) return asPlainFile(path, () => new FileStream(fs, path));
    throw new VfsError('EINVAL', 'It is not a regular file.');
  }
  if (!stats?.isFile()) throw new VfsError('ENOENT', `There is no file at ${quote(path)}.`);
  return openInside(
    await openNested(existing),
    partsOf(paths.relative(existing, path).split(paths.sep).join('/')),
    openNested,
  );
}

/** What an archive on disk can do beyond being read. */
export interface DiskArchive {
  open(): Promise<HostStream>;
  openBeside: ArchiveContext['openBeside'];
  /** These three give `undefined` for an archive inside another, which has no file of its own. */
  fileOf(host: HostStream): ArchiveContext['file'];
  partsOf(host: HostStream): HostStream['withParts'];
  follow(host: HostStream, reopen: () => Promise<OpenArchive>): Follow | undefined;
}

/** `#disk-archive` on Node. `openNested` opens the archives that the path goes through. */
export function diskArchive(location: string | URL, openNested: OpenNested): DiskArchive {
  const path = absolutePath(location);
  return {
    open: () => openOnDisk(path, openNested),
    openBeside(suffix, inner) {
      const folder = new HardDiskSource(path + suffix);
      return owning(folder, folder.open(`/${inner}`));
    },
    fileOf: (host) =>
      host instanceof FileStream
        ? {
            path,
            version: `${host.stamp}:${host.changedAt}`,
            openStandIn: (other) => new FileStream(disk.fs, absolutePath(other)),
          }
        : undefined,
    partsOf: (host) =>
      host instanceof FileStream
        ? async (parts, holdsAll) =>
            new DiskParts(host, disk.path.dirname(eventualRealPath(disk.fs, path)), parts, { holdsAll })
        : undefined,
    follow: (host, reopen) => (host instanceof FileStream ? followFile(path, reopen) : undefined),
  };
}
