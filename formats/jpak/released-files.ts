// What feature flags add to reading a .jpak: parts, a signature, deltas and omitted files. A plain archive never loads this.
import { overlapping } from '../../lib/bytes/spans.js';
import { VfsError, codeOf, messageOf, quote } from '../../lib/errors.js';
import type { ArchiveContext } from '../../lib/plugins/archive-format.js';
import type { Part } from '../../lib/plugins/publishing.js';
import { SliceStream } from '../../lib/streams/slice-stream.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import type { ReleaseReader } from '../archive-index.js';
import { Column } from './column.js';
import type { JpakEntry, JpakIndex } from './jpak-index.js';
import { FEATURES, hashTableSize } from './layout.js';
import { decodeParts } from './parts/part-list.js';
import { splitSections } from './sections.js';
import type { HashedFiles } from './signing/hashed-files.js';

type Context = Pick<ArchiveContext, 'publicKey' | 'joinParts' | 'signal' | 'file' | 'isOnDisk'>;

const isDamage = (error: unknown): boolean =>
  codeOf(error) === 'ERR_VFS_CORRUPT' && codeOf((error as Error).cause) !== 'ENOENT';

function notAsSigned(what: string, cause: unknown): VfsError {
  return new VfsError('ERR_VFS_SIGNATURE', `${what} not what the publisher signed. ${messageOf(cause)}`, {
    cause,
  });
}

type Checking = typeof import('./hashes-and-deltas.js');

/** What the feature flags of an archive come to. */
export interface Features {
  readonly isVerified: boolean;
  readonly parts: readonly Part[] | undefined;
  /** With `parts`: the archive, and after it their contents. */
  readonly data: VirtualStream | undefined;
  /** In a partial copy: 1 for each entry that it goes without. */
  readonly omitted: Column | undefined;
  filesOf(index: JpakIndex): ReleasedFiles;
}

/** Checks the signature first, since nothing else of the index can be trusted until then. */
export async function openFeatures(index: JpakIndex, context: Context): Promise<Features> {
  const { publicKey, joinParts } = context;
  const { features, extension } = index.container;
  const sections = splitSections(extension);
  const isVerified = publicKey !== undefined;
  if (isVerified) {
    const { checkSignature } = await import('./signing/signature.js');
    await checkSignature(index.sections, index.signed && sections.get('sign')?.[0], publicKey);
  }
  const omitted =
    features & FEATURES.partial ? new Column(index.sections.get('omit')?.[0], index.table.count) : undefined;
  // The choice is the player's, and so not signed. A host could use it to hide files.
  if (omitted && isVerified && !(context.file ?? context.isOnDisk))
    throw new VfsError(
      'ERR_VFS_SIGNATURE',
      'It is a partial copy, which only counts as signed at its path on a disk.',
    );
  const isChecked = isVerified || index.chains.some(({ delta }) => delta);
  const code = isChecked ? await import('./hashes-and-deltas.js') : undefined;
  let hashed: HashedFiles | undefined;
  try {
    // Where a folder's children lie is not signed. In a tree it follows from what is.
    if (isVerified) index.table.assertTree();
    hashed = await code?.HashedFiles.load(index, isVerified, context);
  } catch (error) {
    throw isVerified && isDamage(error) ? notAsSigned('Its list of files is', error) : error;
  }
  const hasParts = features & FEATURES.parts;
  if (hasParts && !joinParts)
    throw new VfsError(
      'ERR_VFS_UNSUPPORTED',
      'Its contents are in parts beside it. Open it by its path or URL.',
    );
  const parts = hasParts ? decodeParts(sections.get('part')?.[0]) : undefined;
  const data = parts && (await joinParts!(parts, sections.has('from')));
  return { isVerified, parts, data, omitted, filesOf: (opened) => new ReleasedFiles(opened, hashed, code) };
}

export class ReleasedFiles implements ReleaseReader<JpakEntry> {
  baseOf: ReleaseReader['baseOf'];

  /** `hashed` and `code` are given where files are checked against their hashes: under a public key, and after deltas. */
  constructor(
    private readonly index: JpakIndex,
    readonly hashed: HashedFiles | undefined,
    private readonly code: Checking | undefined,
  ) {}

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
      return hashed!.open(file, new this.code!.DeltaStream(index.openBlob(file), base.open(), size));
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
    if (this.isDelta(file) && (error as Error).cause === this.code!.WRONG_HASH) {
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
