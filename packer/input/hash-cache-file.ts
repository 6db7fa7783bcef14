// One file of the hash cache. It serves only the machine that wrote it:
//
//   CRC-32 of the rest (4 bytes) | rows (4) | five doubles a row | 64 hexadecimal digits a row | names, parted by NUL
//
// Its name holds the number of this layout, so releases that differ in it can share a folder.
import { digest } from '#digest';
import { disk } from '#disk';
import { runtime } from '#runtime';
import { concat, copy, decodeText, encodeText, viewOf } from '../../lib/bytes/bytes.js';
import { withOutput } from '../../lib/streams/virtual-stream.js';
import { AtomicOutput, sweepFolder } from '../../io/disk/atomic-output.js';

const HEAD_SIZE = 8;
const NUMBERS = 5;
const DIGITS = 64;

/** A file, by its path below the input folder, as it was when it had this hash. */
export interface HashRow {
  readonly name: string;
  readonly size: number;
  readonly ino: number;
  readonly mtimeMs: number;
  readonly ctimeMs: number;
  readonly hash: string;
  /** See `CachedFile`. */
  readonly passed: number;
}

/** The path of the file for one input folder. Its ending makes it litter, so it never goes into an archive. */
export async function hashFileIn(folder: string, root: string): Promise<string> {
  return disk.path.join(folder, `${(await digest.sha256(encodeText(root))).slice(0, 16)}.2.jade-hashes`);
}

function decodeRows(bytes: Uint8Array): Map<string, HashRow> {
  const rows = new Map<string, HashRow>();
  if (viewOf(bytes).getUint32(0) !== runtime.crc32(bytes.subarray(4))) return rows;
  const count = viewOf(bytes).getUint32(4);
  const textAt = HEAD_SIZE + count * NUMBERS * 8;
  const namesAt = textAt + count * DIGITS;
  const numbers = new Float64Array(copy(bytes.subarray(HEAD_SIZE, textAt)).buffer);
  const hashes = decodeText(bytes.subarray(textAt, namesAt));
  const names = decodeText(bytes.subarray(namesAt)).split('\0');
  for (let row = 0; row < count; row++) {
    rows.set(names[row], {
      name: names[row],
      size: numbers[NUMBERS * row],
      ino: numbers[NUMBERS * row + 1],
      mtimeMs: numbers[NUMBERS * row + 2],
      ctimeMs: numbers[NUMBERS * row + 3],
      passed: numbers[NUMBERS * row + 4],
      hash: hashes.slice(DIGITS * row, DIGITS * (row + 1)),
    });
  }
  return rows;
}

/** The rows by name. A file that is missing, unreadable or damaged has none. */
export async function readHashFile(path: string): Promise<Map<string, HashRow>> {
  try {
    return decodeRows(await disk.fs.promises.readFile(path));
  } catch {
    return new Map();
  }
}

/** Replaces the file all at once, so that packs may share it. It is not synced: a power cut only loses the cache. */
export async function writeHashFile(path: string, rows: readonly HashRow[]): Promise<void> {
  const numbers = new Float64Array(rows.length * NUMBERS);
  rows.forEach(({ size, ino, mtimeMs, ctimeMs, passed }, row) =>
    numbers.set([size, ino, mtimeMs, ctimeMs, passed], NUMBERS * row),
  );
  const bytes = concat([
    new Uint8Array(HEAD_SIZE),
    new Uint8Array(numbers.buffer),
    encodeText(rows.map(({ hash }) => hash).join('')),
    encodeText(rows.map(({ name }) => name).join('\0')),
  ]);
  viewOf(bytes).setUint32(4, rows.length);
  viewOf(bytes).setUint32(0, runtime.crc32(bytes.subarray(4)));
  void sweepFolder(disk.fs, disk.path.dirname(path));
  const output = new AtomicOutput(disk.fs, path, 'copy');
  await withOutput(output, () => output.write(bytes));
}
