import { VfsError, corrupt } from '../../lib/errors.js';
import { type ReadOptions, type VirtualStream, readSoon } from '../../lib/streams/virtual-stream.js';
import { END, END_64, FULL, LOCATOR, SIGNATURE, signatureAt } from './records.js';

/** Where an archive's directory is, and how to take the offsets in it. */
export interface DirectoryPlace {
  start: number;
  size: number;
  /** As declared. Without ZIP64 it may have wrapped. */
  count: number;
  isZip64: boolean;
  /** To add to each offset: the length of a stub that was put in front without adjusting them. */
  shift: number;
  /** Whether the archive passed 4 GiB without ZIP64, so that offsets have lost their high bits. */
  hasWrapped: boolean;
}

/** The longest comment, and as much again for what signing tools and installers append. */
const SEARCHED = 2 ** 17;
/** Most archives end with their end record, and a remote one should not cost a long tail. */
const SEARCHED_FIRST = 2 ** 10;
/** Each may cost a request. */
const MOST_CANDIDATES = 64;

const splitArchive = (): VfsError =>
  new VfsError(
    'ERR_VFS_UNSUPPORTED',
    'It is one part of a split ZIP archive. Join the parts with `zip -s 0 split.zip --out whole.zip`.',
  );

class DirectorySearch {
  private tail = new Uint8Array(0);
  private tailStart: number;
  private candidates = 0;

  constructor(
    private readonly archive: VirtualStream,
    private readonly options: ReadOptions,
  ) {
    this.tailStart = archive.size;
  }

  /** Tries each end record, from the last, among the final `length` bytes that have not been searched yet. */
  async search(length: number): Promise<DirectoryPlace | undefined> {
    const last = Math.min(this.tailStart - 1, this.archive.size - END.size);
    const start = Math.max(0, this.archive.size - length);
    if (last < start) return undefined;
    this.tail = await readSoon(this.archive, start, length, this.options);
    this.tailStart = start;
    for (let at = last; at >= start && this.candidates < MOST_CANDIDATES; at--) {
      if (signatureAt(this.tail, at - start) !== SIGNATURE.end) continue;
      this.candidates++;
      const place = await this.placeFrom(at);
      if (place) return place;
    }
    return undefined;
  }

  async has(signature: number, at: number): Promise<boolean> {
    return at >= 0 && at < this.archive.size && signatureAt(await this.bytes(at, 4), 0) === signature;
  }

  private async bytes(at: number, length: number): Promise<Uint8Array> {
    if (at < this.tailStart) return readSoon(this.archive, at, length, this.options);
    return this.tail.subarray(at - this.tailStart, at - this.tailStart + length);
  }

  /** Where the ZIP64 end record is. A stub makes the locator's offset wrong, so the usual place is tried first. */
  private async findEnd64(endAt: number): Promise<number | undefined> {
    const locatorAt = endAt - LOCATOR.size;
    if (!(await this.has(SIGNATURE.locator, locatorAt))) return undefined;
    const usual = locatorAt - END_64.size;
    for (const at of [usual, LOCATOR.read(await this.bytes(locatorAt, LOCATOR.size)).offset]) {
      if (at <= usual && (await this.has(SIGNATURE.end64, at))) return at;
    }
    return undefined;
  }

  /** `undefined` if the record leads to no directory: its signature can occur in a comment or in data. */
  private async placeFrom(endAt: number): Promise<DirectoryPlace | undefined> {
    const end = END.read(await this.bytes(endAt, END.size));
    const end64At = await this.findEnd64(endAt);
    const isZip64 = end64At !== undefined;
    const { count, size, offset, disk } = isZip64 ? END_64.read(await this.bytes(end64At, END_64.size)) : end;
    const isLast = endAt + END.size + end.commentLength >= this.archive.size;

    // The directory lies just before its end records, unless something was put between them.
    let start = (end64At ?? endAt) - size;
    if (size === 0 ? count > 0 : !(await this.has(SIGNATURE.central, start))) {
      if (offset >= start || !(await this.has(SIGNATURE.central, offset))) return undefined;
      start = offset;
    }
    if (disk !== 0) throw splitArchive();

    const moved = start - offset;
    const beginsAsZip = moved > 0 && (await this.has(SIGNATURE.local, 0));
    const hasWrapped = !isZip64 && moved > FULL.u32 && beginsAsZip;
    // An archive that was stored in another one must not pass for the outer one when that is cut short.
    if (beginsAsZip && !hasWrapped && !isLast) return undefined;
    return { start, size, count, isZip64, shift: hasWrapped ? moved % 2 ** 32 : moved, hasWrapped };
  }
}

/** `undefined` if the data is not a ZIP archive. yauzl's own search refuses stubs and trailing bytes. */
export async function findDirectory(
  archive: VirtualStream,
  options: ReadOptions,
): Promise<DirectoryPlace | undefined> {
  const search = new DirectorySearch(archive, options);
  const place = (await search.search(SEARCHED_FIRST)) ?? (await search.search(SEARCHED));
  if (place) return place;
  if (await search.has(SIGNATURE.descriptor, 0)) throw splitArchive();
  if (await search.has(SIGNATURE.local, 0)) {
    throw corrupt('It begins as a ZIP archive, but its directory is missing or cut short');
  }
  return undefined;
}
