// What feature flags add to reading a .jpak: its parts, its signature and its deltas. A plain archive never loads this.
import { overlapping } from '../../lib/bytes/spans.js';
import { VfsError, codeOf, messageOf, quote } from '../../lib/errors.js';
import type { ArchiveContext, ReleaseReader } from '../../lib/plugins/archive-format.js';
import { SliceStream } from '../../lib/streams/slice-stream.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import type { JpakEntry, JpakIndex } from './jpak-index.js';
import { FEATURES, hashTableSize } from './layout.js';
import { decodeParts } from './parts/part-list.js';
import { splitSections } from './sections.js';
import type { HashedFiles } from './signing/hashed-files.js';

type Context = Pick<ArchiveContext, 'publicKey' | 'joinParts' | 'signal'>;

const isDamage = (error: unknown): boolean =>
  codeOf(error) === 'ERR_VFS_CORRUPT' && codeOf((error as Error).cause) !== 'ENOENT';

function notAsSigned(what: string, cause: unknown): VfsError {
  return new VfsError('ERR_VFS_SIGNATURE', `${what} not what the publisher signed. ${messageOf(cause)}`, {
    cause,
  });
}

export class ReleasedFiles implements ReleaseReader<JpakEntry> {
  /** Present where files are checked against their hashes: under a public key, and after deltas. */
  hashed: HashedFiles | undefined;
  baseOf: ReleaseReader['baseOf'];
  /** Present with `hashed`. */
  #code: typeof import('./hashes-and-deltas.js') | undefined;

  private constructor(private readonly index: JpakIndex) {}

  /** Checks the signature first, since nothing else of the index can be trusted until then. */
  static async open(index: JpakIndex, context: Context): Promise<ReleasedFiles> {
    const { features, extension } = index.container;
    const sections = splitSections(extension);
    if (context.publicKey !== undefined) {
      const { checkSignature } = await import('./signing/signature.js');
      await checkSignature(index.sections, index.signed && sections.get('sign')?.[0], context.publicKey);
      index.isVerified = true;
    }
    const files = new ReleasedFiles(index);
    if (index.isVerified || index.chains.some(({ delta }) => delta))
      files.#code = await import('./hashes-and-deltas.js');
    try {
      // Where a folder's children lie is not signed. In a tree it follows from what is.
      if (index.isVerified) index.table.assertTree();
      files.hashed = await files.#code?.HashedFiles.load(index, context);
    } catch (error) {
      throw index.isVerified && isDamage(error) ? notAsSigned('Its list of files is', error) : error;
    }
    if (features & FEATURES.parts) {
      if (!context.joinParts)
        throw new VfsError(
          'ERR_VFS_UNSUPPORTED',
          'Its contents are in parts beside it. Open it by its path or URL.',
        );
      const parts = (index.parts = decodeParts(sections.get('part')?.[0]));
      const start = index.archive.size;
      index.blobs = { start, end: parts.reduce((end, { size }) => end + size, start) };
      index.data = await context.joinParts(parts);
    }
    return files;
  }

  serve(baseOf: NonNullable<ReleaseReader['baseOf']>): void {
    this.baseOf = baseOf;
  }

  isDelta(file: JpakEntry): boolean {
    return Boolean(this.index.chainOf(file).delta);
  }

  open(file: JpakEntry): VirtualStream {
    const { index, hashed } = this;
    if (this.isDelta(file)) {
      const base = this.baseOf?.(file.path);
      if (!base) {
        const message =
          'It is a delta, and no layer below has the file that it starts from. Mount the patch over its base.';
        throw new VfsError('ERR_VFS_CHANGED', message);
      }
      const size = file.size + hashTableSize(file.size);
      return hashed!.open(file, new this.#code!.DeltaStream(index.openBlob(file), base.open(), size));
    }
    const blob = index.openBlob(file);
    if (index.isVerified) return hashed!.open(file, blob);
    if (blob.size === file.size) return blob;
    return Object.assign(new SliceStream(blob, 0, file.size), { close: () => blob.close() });
  }

  openStored(file: JpakEntry): VirtualStream {
    return this.index.openBlob(file);
  }

  explain(file: JpakEntry, error: unknown): unknown {
    if (!isDamage(error)) return error;
    if (this.isDelta(file) && (error as Error).cause === this.#code!.WRONG_HASH) {
      const message =
        'Its delta does not give the right bytes from the file below. Mount the patch over the version that it was made for.';
      return new VfsError(this.index.isVerified ? 'ERR_VFS_SIGNATURE' : 'ERR_VFS_CHANGED', message);
    }
    const place = this.#partsOf(file);
    if (this.index.isVerified) return notAsSigned(`Its bytes${place} are`, error);
    return place
      ? new VfsError('ERR_VFS_CORRUPT', `Its bytes${place} are wrong. ${messageOf(error)}`)
      : error;
  }

  /** As in ` in the part "game-….bin"`. */
  #partsOf(file: JpakEntry): string {
    let end = this.index.blobs.start;
    const parts = (this.index.parts ?? []).map(({ name, size }) => ({
      name,
      start: end,
      end: (end += size),
    }));
    try {
      const { offset, length } = this.index.rangeOf(file);
      const names = overlapping(parts, { start: offset, end: offset + length }).map(({ name }) =>
        quote(name),
      );
      return names.length === 0
        ? ''
        : ` in the part ${names[0]}${names.length > 1 ? ' and those after it' : ''}`;
    } catch {
      return '';
    }
  }
}
