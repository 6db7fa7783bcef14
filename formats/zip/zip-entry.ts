import { asBuffer, yauzl } from '#yauzl';
import type { Entry } from 'yauzl';
import { toHex, viewOf } from '../../lib/bytes/bytes.js';
import { corrupt } from '../../lib/errors.js';
import type { ArchiveEntry } from '../../lib/plugins/archive-format.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import { CheckedStream } from './checked-stream.js';
import { type Codecs, LARGEST_SMALL_ENTRY, methodName } from './codecs.js';
import { EncodedStream } from './encoded-stream.js';
import { extraFieldsOf } from './extra-fields.js';
import { unicodeName } from './entry-names.js';
import { EXTRA, FLAG, LOCAL_HEADER, METHOD, SIGNATURE, signatureAt, u16At } from './records.js';
import { StoredStream } from './stored-stream.js';

/** What the entries of one archive share. */
export interface ZipArchive {
  /** As it lies in the archive. Entries keep positions in it, and no arrays of their own. */
  directory: Uint8Array;
  codecs: Codecs;
}

/** What the extra field of WinZip AES says. */
export interface AesField {
  /** AE-1 keeps the CRC, and AE-2 does not. */
  version: number;
  /** 128, 192 or 256. */
  bits: number;
  method: number;
}

const SLASH = 0x2f;
const BACKSLASH = 0x5c;
const DOS_FOLDER = 0x10;
const FLAGS_AT = 6;
/** The two lengths are the last fields of the local header. */
const LENGTHS_AT = LOCAL_HEADER.size - 4;

function aesFieldOf({ extraFields }: Entry): AesField | undefined {
  const data = extraFields.find(({ id }) => id === EXTRA.aes)?.data;
  if (!data || data.length < 7 || data[4] < 1 || data[4] > 3) return undefined;
  return { version: data[0], bits: 64 + 64 * data[4], method: viewOf(data).getUint16(5, true) };
}

/** Some tools turn the separators in one copy of a name only. */
const withSlash = (byte: number): number => (byte === BACKSLASH ? SLASH : byte);

const withSlashes = (name: string): string => name.replaceAll('\\', '/');

/** One entry of the directory, with no more than reading it needs. */
export class ZipEntry implements ArchiveEntry {
  readonly type: 'file' | 'directory';
  readonly size: number;
  readonly storedSize: number;
  /** Of the local header. */
  offset: number;
  /** What the data leaves of the room up to the next entry. The directory does not tell the header's own length. */
  headerSize = 0;
  /** The CRC-32, if the entry has one. */
  readonly checksum: number | undefined;
  readonly flags: number;
  /** Under WinZip AES, the method beneath it. */
  readonly method: number;
  readonly aes: AesField | undefined;
  readonly dosTime: number;
  private readonly dosDate: number;
  private readonly nameLength: number;
  private readonly extraLength: number;

  constructor(
    readonly zip: ZipArchive,
    readonly path: string,
    entry: Entry,
    private readonly nameAt: number,
  ) {
    this.size = entry.uncompressedSize;
    this.storedSize = entry.compressedSize;
    this.offset = entry.relativeOffsetOfLocalHeader;
    this.flags = entry.generalPurposeBitFlag;
    this.aes = entry.compressionMethod === METHOD.aes && this.isEncrypted ? aesFieldOf(entry) : undefined;
    this.method = this.aes?.method ?? entry.compressionMethod;
    this.checksum = this.aes?.version === 2 ? undefined : entry.crc32;
    this.dosTime = entry.lastModFileTime;
    this.dosDate = entry.lastModFileDate;
    this.nameLength = entry.fileNameLength;
    this.extraLength = entry.extraFieldLength;
    const isFolder =
      withSlash(path.charCodeAt(path.length - 1)) === SLASH ||
      (this.size === 0 && (entry.externalFileAttributes & DOS_FOLDER) !== 0);
    this.type = isFolder ? 'directory' : 'file';
  }

  get isEncrypted(): boolean {
    return (this.flags & FLAG.encrypted) !== 0;
  }

  /** Equal for entries that the same local header would fit. */
  get storedName(): string {
    return toHex(this.zip.directory.subarray(this.nameAt, this.nameAt + this.nameLength).map(withSlash));
  }

  get filters(): string[] {
    const filters = this.method === METHOD.stored ? [] : [methodName(this.method)];
    if (this.aes) filters.push(`winzip-aes-${this.aes.bits}`);
    else if (this.isEncrypted) filters.push(this.flags & FLAG.strongEncryption ? 'pkware' : 'zipcrypto');
    return filters;
  }

  get modified(): Date {
    const extraAt = this.nameAt + this.nameLength;
    return Object.assign(new yauzl.Entry(), {
      lastModFileDate: this.dosDate,
      lastModFileTime: this.dosTime,
      extraFields: extraFieldsOf(this.zip.directory.subarray(extraAt, extraAt + this.extraLength)),
    }).getLastModDate();
  }

  open(archive: VirtualStream): VirtualStream {
    const { offset, headerSize, storedSize, size } = this;
    if (offset < 0 || headerSize < LOCAL_HEADER.size || offset + headerSize + storedSize > archive.size) {
      throw corrupt('Its bytes overlap another entry, or lie outside the archive');
    }
    // A small entry is read whole for any range. Over HTTP, checking a large one would download all of it.
    if (size <= LARGEST_SMALL_ENTRY || archive.isRemote) return this.openUnchecked(archive);
    return new CheckedStream(this, this.openUnchecked(archive));
  }

  /** Its CRC is checked only by a reader that goes from the start to the end. */
  private openUnchecked(archive: VirtualStream): VirtualStream {
    const { storedSize, size } = this;
    if (this.method !== METHOD.stored || this.isEncrypted) return new EncodedStream(this, archive);
    if (size !== storedSize) throw corrupt('It is not compressed, and yet its two sizes differ');
    return new StoredStream(this, archive);
  }

  /** Checks the local header at the start of `bytes` against the directory, and returns its length. */
  measureHeader(bytes: Uint8Array): number {
    if (signatureAt(bytes, 0) !== SIGNATURE.local) throw corrupt('It is not where the ZIP directory says');
    const nameLength = u16At(bytes, LENGTHS_AT);
    const length = LOCAL_HEADER.size + nameLength + u16At(bytes, LENGTHS_AT + 2);
    if (length > this.headerSize) throw corrupt('Its bytes overlap another entry');
    const { directory } = this.zip;
    let isSame = nameLength === this.nameLength;
    for (let at = 0; isSame && at < nameLength; at++) {
      isSame = withSlash(bytes[LOCAL_HEADER.size + at]) === withSlash(directory[this.nameAt + at]);
    }
    if (!isSame || !this.decodesAlike(bytes, length))
      throw corrupt('Its own header has another name than the ZIP directory');
    return length;
  }

  /** No checksum covers what turns a name's bytes into text, but the local header may have a second copy of that. */
  private decodesAlike(header: Uint8Array, length: number): boolean {
    const flags = u16At(header, FLAGS_AT);
    const extraAt = LOCAL_HEADER.size + this.nameLength;
    if (flags & FLAG.utf8 ? this.flags & FLAG.utf8 : extraAt === length) return true;
    const name = unicodeName({
      generalPurposeBitFlag: flags,
      fileNameRaw: asBuffer(header.subarray(LOCAL_HEADER.size, extraAt)),
      extraFields: extraFieldsOf(header.subarray(extraAt, length)),
    });
    return name === undefined || withSlashes(name) === withSlashes(this.path);
  }
}
