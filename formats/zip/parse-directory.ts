import { runtime } from '#runtime';
import { yauzl } from '#yauzl';
import type { Entry, ZipFile } from 'yauzl';
import { type Bytes, concat } from '../../lib/bytes/bytes.js';
import { corrupt, messageOf } from '../../lib/errors.js';
import type { ReadOptions } from '../../lib/streams/virtual-stream.js';
import { endOfFields } from './extra-fields.js';
import { CENTRAL_HEADER, FLAG, SIGNATURE, endRecords, signatureAt, u16At } from './records.js';

const ENTRIES_PER_TURN = 8192;
const FLAGS_AT = 8;
const NAME_LENGTH_AT = 28;
const EXTRA_LENGTH_AT = 30;

/** Answers at once, which makes yauzl parse an entry within the call that asks for it. */
class MemoryReader extends yauzl.RandomAccessReader {
  constructor(private readonly bytes: Uint8Array) {
    super();
  }

  override read(
    target: Buffer,
    offset: number,
    length: number,
    position: number,
    done: (error: Error | null, count?: number) => void,
  ): void {
    const { bytes } = this;
    const count = Math.min(length, bytes.length - position);
    // For runs this short, a loop is cheaper than making a view to copy from.
    for (let at = 0; at < count; at++) target[offset + at] = bytes[position + at];
    done(null, count);
  }
}

/**
 * yauzl gets the directory alone, under end records of our own. Their count is more than can fit, because the
 * archive's may have wrapped.
 */
async function openParser(directory: Bytes): Promise<{ parser: ZipFile; bytes: Bytes }> {
  const bytes = concat([directory, endRecords(Number.MAX_SAFE_INTEGER, directory.length, 0)]);
  const parser = await yauzl.fromRandomAccessReaderPromise(new MemoryReader(bytes), bytes.length, {
    autoClose: false,
    decodeStrings: false,
    validateEntrySizes: false,
  });
  return { parser, bytes };
}

/** yauzl ends the listing at an extra field that does not fit. Zeros in its place are empty fields of no kind. */
function blankBrokenField(bytes: Uint8Array, entryAt: number, directoryEnd: number): void {
  const start = entryAt + CENTRAL_HEADER.size + u16At(bytes, entryAt + NAME_LENGTH_AT);
  const end = Math.min(start + u16At(bytes, entryAt + EXTRA_LENGTH_AT), directoryEnd);
  for (let at = endOfFields(bytes, start, end); at < end; at++) bytes[at] = 0;
}

/** Calls `visit` with each entry and the position of its name in `directory`. Returns what follows the last. */
export async function parseDirectory(
  directory: Bytes,
  { signal }: ReadOptions,
  visit: (entry: Entry, nameAt: number) => void,
): Promise<Uint8Array> {
  const { parser, bytes } = await openParser(directory);
  const results: Entry[] = [];
  let failure: unknown;
  parser.on('entry', (entry) => results.push(entry));
  parser.on('error', (error) => (failure = error));

  let at = 0;
  for (let count = 1; signatureAt(directory, at) === SIGNATURE.central; count++) {
    // yauzl ends the listing at this flag, which concerns one entry alone.
    const strongEncryption = bytes[at + FLAGS_AT] & FLAG.strongEncryption;
    bytes[at + FLAGS_AT] &= ~strongEncryption;
    blankBrokenField(bytes, at, directory.length);
    parser.readEntry();
    // It does defer an entry without a name.
    while (results.length === 0 && !failure) await runtime.nextTurn();
    const entry = results.pop();
    if (!entry)
      throw corrupt(`Entry ${count} of the ZIP directory is not valid (${messageOf(failure)})`, failure);
    entry.generalPurposeBitFlag |= strongEncryption;

    const nameAt = at + CENTRAL_HEADER.size;
    at = nameAt + entry.fileNameLength + entry.extraFieldLength + entry.fileCommentLength;
    if (at > directory.length) throw corrupt(`Entry ${count} of the ZIP directory is cut short`);
    visit(entry, nameAt);
    if (count % ENTRIES_PER_TURN === 0) {
      await runtime.nextTurn();
      signal?.throwIfAborted();
    }
  }
  return directory.subarray(at);
}
