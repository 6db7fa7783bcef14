import { disk } from '#disk';
import { type Bytes, concat } from '../../lib/bytes/bytes.js';
import { PART_SIGNATURE } from '../../lib/bytes/signatures.js';
import { firstAfter, overlapping } from '../../lib/bytes/spans.js';
import { codeOf } from '../../lib/errors.js';
import type { Part } from '../../lib/plugins/publishing.js';
import {
  type ReadOptions,
  type VirtualStream,
  closeQuietly,
  closed,
  lengthOfRead,
} from '../../lib/streams/virtual-stream.js';
import { type PlacedPart, missingPart, placeParts, wrongPart } from '../parts.js';
import { FileStream } from './file-stream.js';

/** An archive may have more parts than a process has descriptors. */
const MOST_OPEN = 32;
/** An installed copy has fewer parts than this. */
const MOST_HELD = 512;

/** @internal An archive's head, followed by the contents of the parts in a folder. It takes the head over. */
export class DiskParts implements VirtualStream {
  readonly size: number;
  readonly #parts: PlacedPart[];
  /** By name, least recently used first. */
  readonly #open = new Map<string, FileStream>();
  readonly #mostOpen: number;
  #isClosed = false;

  /** With `holdsAll` every part is opened now, and so stays readable whoever deletes it. */
  constructor(
    private readonly head: VirtualStream,
    private readonly folder: string,
    parts: readonly Part[],
    { holdsAll = false } = {},
  ) {
    this.#parts = placeParts(parts, head.size);
    this.size = this.#parts.at(-1)?.end ?? head.size;
    this.#mostOpen = holdsAll ? MOST_HELD : MOST_OPEN;
    for (const part of holdsAll ? this.#parts.slice(0, MOST_HELD) : []) {
      try {
        this.#fileOf(part);
      } catch {
        // Reading from it says what is wrong.
      }
    }
  }

  readSync(offset = 0, length?: number): Bytes {
    return joined(this.#each(offset, length, (file, start, count) => file.readSync!(start, count)));
  }

  async read(offset = 0, length?: number, options?: ReadOptions): Promise<Bytes> {
    const reads = this.#each(offset, length, (file, start, count) => {
      const reading = file.read(start, count, options);
      // A later part may fail to open before this is awaited.
      reading.catch(() => {});
      return reading;
    });
    return joined(await Promise.all(reads));
  }

  /** Gives the bytes from `offset` on in the caller's memory, if they lie in one part. Otherwise they come in new memory. */
  async readInto(bytes: Bytes, offset: number, options?: ReadOptions): Promise<Bytes> {
    const part = this.#parts[firstAfter(this.#parts, offset)];
    const isInPart = part && offset >= part.start && offset + bytes.length <= part.end;
    if (!isInPart || this.#isClosed) return this.read(offset, bytes.length, options);
    return this.#fileOf(part).readInto(bytes, PART_SIGNATURE.length + offset - part.start, options);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([this.head, ...this.#open.values()].map((file) => file.close()));
  }

  #each<T>(
    offset: number,
    length: number | undefined,
    read: (file: VirtualStream, start: number, count: number) => T,
  ): T[] {
    if (this.#isClosed) throw closed('The file');
    const end = offset + lengthOfRead(this.size, offset, length);
    const fromHead = offset < this.head.size ? [read(this.head, offset, end - offset)] : [];
    const fromParts = overlapping(this.#parts, { start: offset, end }).map((part) => {
      const start = Math.max(offset, part.start);
      const count = Math.min(end, part.end) - start;
      return read(this.#fileOf(part), PART_SIGNATURE.length + start - part.start, count);
    });
    return [...fromHead, ...fromParts];
  }

  #fileOf(part: PlacedPart): FileStream {
    const file = this.#open.get(part.name) ?? this.#openFile(part);
    this.#open.delete(part.name);
    this.#open.set(part.name, file);
    if (this.#open.size > this.#mostOpen) {
      const [[name, oldest]] = this.#open;
      this.#open.delete(name);
      closeQuietly(oldest);
    }
    return file;
  }

  #openFile(part: PlacedPart): FileStream {
    const path = disk.path.join(this.folder, part.name);
    let file: FileStream;
    try {
      file = new FileStream(disk.fs, path);
    } catch (error) {
      throw codeOf(error) === 'ENOENT' ? missingPart(path, error) : error;
    }
    if (file.size === PART_SIGNATURE.length + part.size) return file;
    closeQuietly(file);
    throw wrongPart(path, part, file.size);
  }
}

const joined = (pieces: Bytes[]): Bytes => (pieces.length === 1 ? pieces[0] : concat(pieces));
