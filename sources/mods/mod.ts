import { VfsError, codeOf, explain, quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import type { StorageInput } from '../../lib/plugins/plugin.js';
import { allEntriesOf, type StoredEntry } from '../../lib/services/stored-entry.js';
import { withStream } from '../../lib/streams/virtual-stream.js';
import { HardDiskSource } from '../hard-disk/hard-disk-source.js';
import { openStorage } from '../storage/open-storage.js';
import { StorageSource } from '../storage/storage-source.js';
import { type Candidate, NOTES } from './mod-candidates.js';
import { type Fault, type ModContents, readContents } from './mod-contents.js';
import { FIRST_VOLUME, LATER_VOLUME, MEANT_AS_ARCHIVE, bareNameOf } from './mod-names.js';
import { assertPartsBeside, partsOf } from './mod-parts.js';
import type { ModsOptions } from './mod-types.js';

/** A mod with its source, unless it could not be opened. */
export interface Mod extends Candidate, ModContents {
  source?: FileSource;
  /** What opening the archive warned of. */
  archiveNotes: string[];
  /** Its source is the one archive that its file or folder holds. */
  isNested?: boolean;
}

/** False for a `File`, and for what lies in a source. */
export const isOnDisk = ({ openFile, openFolder }: Candidate): boolean => !openFile && !openFolder;

const splitArchive = (): VfsError =>
  new VfsError(
    'ERR_VFS_UNSUPPORTED',
    'It is one part of a split archive. Unpack the parts together into a folder.',
  );

/**
 * An archive opens whatever its files are stored with. A mod would then hide the game's files and fail in their place,
 * so the smallest file of each way of storing is tried.
 */
async function assertReadable(source: StorageSource, signal: AbortSignal | undefined): Promise<void> {
  // A .jpak checks its filters and its secret when it is opened.
  if (!source.info.listable || source.info.contentId !== undefined) return;
  const samples = new Map<string, { entry: StoredEntry; size: number }>();
  for (const entry of allEntriesOf(source).filter(({ type }) => type === 'file')) {
    const { size, filters } = source.archive.index.describe(entry.found!);
    const way = `${size === 0} ${filters.join()}`;
    const isPlain = filters.every((filter) => filter === 'deflate');
    if (!isPlain && size < (samples.get(way)?.size ?? Infinity)) samples.set(way, { entry, size });
  }
  for (const { entry } of samples.values())
    await withStream(entry.open(), (file) => file.read(0, 1, { signal }));
}

/** The mod as its source is now. A mod whose manifest is broken stays open, so that its files can be shown. */
export async function inspectMod(
  candidate: Candidate,
  { source, archiveNotes, isNested }: Pick<Mod, 'source' | 'archiveNotes' | 'isNested'>,
  options: ModsOptions,
): Promise<Mod> {
  if (isOnDisk(candidate) && !isNested) assertPartsBeside(candidate.path, source!);
  else if (partsOf(source).length > 0)
    throw new VfsError(
      'ERR_VFS_UNSUPPORTED',
      'It is in parts, which are read only from a mods folder on a disk.',
    );
  if (source instanceof StorageSource) await assertReadable(source, options.signal);
  const contents = await readContents(source!, bareNameOf(candidate), options);
  return { ...candidate, source, archiveNotes, isNested, ...contents };
}

function faultFor({ name, path }: Candidate, error: VfsError): Fault {
  if (codeOf(error) === 'ERR_VFS_SIGNATURE') return { code: 'unsigned', error };
  // Only its name tells the first volume of a split archive from a whole one that is cut short.
  const isSplit = FIRST_VOLUME.test(name) && codeOf(error) === 'ERR_VFS_CORRUPT';
  if (!isSplit) return { code: 'unreadable', error };
  return {
    code: 'unreadable',
    error: explain(splitArchive(), `Cannot open ${quote(path)}`, { path, source: name }) as VfsError,
  };
}

/** `undefined` for a file that is no archive, and was not meant as one. A failure becomes the mod's `fault`. */
export async function openMod(candidate: Candidate, options: ModsOptions): Promise<Mod | undefined> {
  const { name, fileName, path, isFolder, isEmpty } = candidate;
  const { snapshot = true, signal } = options;
  const isVolume = !isFolder && LATER_VOLUME.test(fileName);
  const obstacle = candidate.obstacle ?? (isVolume ? splitArchive() : undefined);
  const archiveNotes: string[] = [];
  const openArchive = (from: StorageInput): Promise<FileSource> =>
    openStorage(from, { ...options, name, onWarning: ({ message }) => archiveNotes.push(message) });
  let source: FileSource | undefined;
  try {
    if (obstacle) throw explain(obstacle, `Cannot open ${quote(path)}`, { path, source: name });
    if (isFolder && options.publicKey !== undefined) {
      const message = `${quote(name)} is a folder, and only a signed .jpak is loaded. Get one from its author.`;
      throw new VfsError('ERR_VFS_SIGNATURE', message, { path, source: name });
    }
    source = isFolder
      ? (candidate.openFolder?.(name) ?? new HardDiskSource(path, { name, snapshot }))
      : await openArchive(candidate.openFile?.() ?? path);
    const mod = await inspectMod(candidate, { source, archiveNotes }, options);
    if (mod.onlyArchive === undefined) return mod;
    const outer = source;
    const inner = isOnDisk(candidate)
      ? `${path}/${mod.onlyArchive}`
      : await outer.readFile(`/${mod.onlyArchive}`);
    source = await openArchive(inner);
    await outer.close();
    return await inspectMod(candidate, { source, archiveNotes, isNested: true }, options);
  } catch (error) {
    await source?.close();
    signal?.throwIfAborted();
    // With a key no other format is tried, so only its name tells that a file is no archive.
    const isNote = !isFolder && codeOf(error) === 'ERR_VFS_SIGNATURE' && NOTES.test(name);
    const isStray = isEmpty || isNote || codeOf((error as Error).cause) === 'ERR_NOT_AN_ARCHIVE';
    if (isStray && !source && !candidate.isMeant && !MEANT_AS_ARCHIVE.test(fileName)) return undefined;
    return { ...candidate, archiveNotes: [], notes: [], fault: faultFor(candidate, error as VfsError) };
  }
}
