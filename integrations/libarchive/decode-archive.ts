// Decodes a whole archive into memory, in one pass. A solid archive has no other way in.
import { checkRar } from '../../formats/rar-check.js';
import { HEAD_SIZE, type Identity, identify } from '../../formats/signatures.js';
import { placeOf } from '../../formats/table/archive-links.js';
import {
  type ArchiveContext,
  type ArchiveEntry,
  type ArchiveTable,
  VfsError,
  type VirtualStream,
  printable,
} from '../../index.js';
import { concat } from '../../lib/bytes/bytes.js';
import { enforceExpansion, enforceLimit } from '../../lib/limits.js';
import type { Pausable } from '../../lib/tasks/pausable.js';
import { inSlices } from '../../lib/tasks/time-slice.js';
import { DecodedFiles } from './decoded-files.js';
import { gunzip } from './gunzip.js';
import { type Header, Library, failureOf } from './library.js';
import { hasFilteredPpmd } from './seven-zip-methods.js';
import { assertTarEnds, checkCompressedTar } from './tar-end.js';

const MEBIBYTE = 2 ** 20;
/** The library holds the archive and its dictionary in 2 GiB. */
const LARGEST_ARCHIVE = 1536 * MEBIBYTE;
const LARGEST_CONTENTS = 4096 * MEBIBYTE;

function enforceMemory(size: number, most: number): void {
  if (size <= most) return;
  const message = `It is decoded in memory, and is over ${most / MEBIBYTE} MiB. Unpack it into a folder.`;
  throw new VfsError('ERR_VFS_LIMIT', message);
}

class Decoder {
  readonly #entries: ArchiveEntry[] = [];
  readonly #links = new Map<string, { path: string; target: string }>();
  readonly #problems: string[] = [];
  readonly #files = new Map<string, ArchiveEntry>();
  #total = 0;

  constructor(
    private readonly archive: VirtualStream,
    private readonly context: ArchiveContext,
    private readonly contents: DecodedFiles,
  ) {}

  /** `undefined` if what is inside is no tar. */
  *gunzip(stored: Uint8Array): Pausable<Uint8Array | undefined> {
    const pieces = [];
    let size = 0;
    for (const piece of gunzip(stored)) {
      const isFirst = size < HEAD_SIZE;
      pieces.push(piece);
      this.#allow((size += piece.length));
      enforceMemory(size, LARGEST_ARCHIVE);
      if (
        isFirst &&
        size >= HEAD_SIZE &&
        identify(concat(pieces).subarray(0, HEAD_SIZE), size)?.kind !== 'tar'
      )
        return undefined;
      yield;
    }
    return size < HEAD_SIZE ? undefined : concat(pieces);
  }

  *decode(library: Library, bytes: Uint8Array, kind: Identity['kind']): Generator<void, ArchiveTable> {
    if (kind === 'tar') assertTarEnds(bytes);
    const reader = library.openArchive(bytes, kind);
    for (let count = 1, entry; (entry = library.nextEntry(reader)); count++) {
      enforceLimit(this.context.limits, 'entries', count);
      const contents = this.#add(entry, count);
      yield;
      if (contents) yield* library.fill(reader, contents);
    }
    if (kind === 'xz' || kind === 'bzip2') {
      library.close(reader);
      for (const size of checkCompressedTar(library, kind, bytes)) yield this.#allow(size);
    }
    if (kind === 'rar' && !checkRar(bytes))
      this.#problems.push(
        'It has no end mark. Unless a very old program made it, it is cut short and lacks files.',
      );
    // The files of a solid archive share their stored bytes, so each counts its part.
    const ratio = Math.min(1, this.archive.size / this.#total);
    for (const entry of this.#entries) entry.storedSize = Math.ceil((entry.size ?? 0) * ratio);
    return {
      entries: this.#entries,
      links: [...this.#links.values()],
      problems: this.#problems,
      held: this.contents,
    };
  }

  /** Gives the array that the entry's data goes into, if it has any. */
  #add(
    { path, type, size, modified, isEncrypted, target, twin }: Header,
    number: number,
  ): Uint8Array | undefined {
    const { limits } = this.context;
    if (isEncrypted) throw new Error('encrypted');
    enforceLimit(limits, 'pathLength', path.length);
    enforceLimit(limits, 'fileSize', size);
    this.#allow((this.#total += size));
    const leaveOut = (reason: string): void =>
      void this.#problems.push(
        `${path ? `"${printable(path)}"` : `Entry ${number}`} is not mounted: ${reason}.`,
      );

    if (path === '') {
      leaveOut('its name is not valid UTF-8');
    } else if (twin) {
      if (this.#files.has(twin)) this.#addFile({ ...this.#files.get(twin), path });
      else leaveOut('it is a link that leads to nothing in the archive');
    } else if (type === 'link') {
      this.#links.set(placeOf(path), { path, target });
    } else if (type === 'directory') {
      this.#entries.push({ path, type: 'directory' });
    } else if (type === 'file') {
      this.#addFile({ path, size, modified, open: () => this.contents.open(number) });
      return this.contents.add(number, size);
    } else {
      leaveOut('it is neither a file nor a folder');
    }
    return undefined;
  }

  #addFile(entry: ArchiveEntry): void {
    this.#entries.push(entry);
    this.#files.set(entry.path, entry);
    // Of a name that `tar --append` has repeated, the last counts.
    this.#links.delete(placeOf(entry.path));
  }

  /** All of the archive counts as one read. */
  #allow(decoded: number): void {
    const stored = Math.min(this.archive.size, this.archive.nesting?.storedSize ?? Infinity);
    enforceExpansion(this.context.limits, decoded, stored);
    enforceMemory(decoded, LARGEST_CONTENTS);
  }
}

/** `undefined` for a compressed file that holds no archive. */
export async function decodeArchive(
  archive: VirtualStream,
  kind: Identity['kind'],
  context: ArchiveContext,
  wasmUrl: string | URL | undefined,
): Promise<ArchiveTable | undefined> {
  enforceMemory(archive.size, LARGEST_ARCHIVE);
  const library = await Library.load(wasmUrl);
  const stored = await archive.read(0, archive.size, context);
  const decoder = new Decoder(archive, context, await DecodedFiles.create({ archive, kind, wasmUrl }));
  try {
    const bytes = kind === 'gzip' ? await inSlices(decoder.gunzip(stored), context.signal) : stored;
    return (
      bytes &&
      (await inSlices(decoder.decode(library, bytes, kind === 'gzip' ? 'tar' : kind), context.signal))
    );
  } catch (error) {
    context.signal?.throwIfAborted();
    if (/^(xz|bzip2)$/.test(kind) && /Unrecognized archive format|mtree/.test(String(error)))
      return undefined;
    const failure = failureOf(error);
    if (
      kind === '7z' &&
      failure.code === 'ERR_VFS_CORRUPT' &&
      hasFilteredPpmd(stored, await Library.load(wasmUrl))
    ) {
      const message =
        'It uses PPMd with a filter such as BCJ, which libarchive cannot read. Unpack it into a folder.';
      throw new VfsError('ERR_VFS_UNSUPPORTED', message);
    }
    throw failure;
  }
}
