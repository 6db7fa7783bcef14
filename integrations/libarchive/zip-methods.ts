import type { ZipData, ZipMethod } from '../../index.js';
import { Library, type Reader, failureOf } from './library.js';

/** The numbers are those of PKWARE's APPNOTE.TXT, section 4.4.5. */
export const METHODS = { bzip2: 12, lzma: 14, xz: 95, ppmd: 98 };
const LOCAL_HEADER = 30;
const LZMA_END_MARK = 2;

/** The library reads only archives, so the data gets the local header of a file named `f`. */
function headerFor(method: number, { bytes, size, flags, checksum }: ZipData): Uint8Array {
  const header = new Uint8Array(LOCAL_HEADER + 1);
  const view = new DataView(header.buffer);
  view.setUint32(0, 0x04034b50, true);
  view.setUint16(4, 63, true);
  view.setUint16(6, flags & LZMA_END_MARK, true);
  view.setUint16(8, method, true);
  view.setUint32(14, checksum, true);
  view.setUint32(18, bytes.length, true);
  view.setUint32(22, size, true);
  view.setUint16(26, 1, true);
  header[LOCAL_HEADER] = 0x66;
  return header;
}

function openAsZip(library: Library, method: number, data: ZipData): Reader {
  // It looks a little past the end of some methods' data.
  return library.open([headerFor(method, data), data.bytes, new Uint8Array(32)]);
}

/**
 * Decodes an xz or bzip2 stream to its very end, where its checksum is, and yields the size so far. As a tar, the
 * library stops at the end mark before that. As a ZIP's entry it does not, and then finds only that the header is wrong.
 */
export function* checkStream(library: Library, kind: 'xz' | 'bzip2', bytes: Uint8Array): Generator<number> {
  const reader = openAsZip(library, METHODS[kind], { bytes, size: 1, flags: 0, checksum: 0 });
  library.nextEntry(reader);
  let size = 0;
  try {
    for (const { length } of library.pieces(reader)) yield (size += length);
  } catch (error) {
    if (!/^ZIP |premature end/.test((error as Error).message)) throw error;
  }
}

/** Decodes data as a ZIP stores it, and checks its CRC. */
export function decodeMethod(library: Library, method: number, data: ZipData): Uint8Array {
  const reader = openAsZip(library, method, data);
  try {
    const contents = new Uint8Array(data.size);
    library.nextEntry(reader);
    Array.from(library.fill(reader, contents));
    return contents;
  } finally {
    library.close(reader);
  }
}

/** Only the data of a ZIP's entries comes here. Its names, links and limits stay with the built-in reader. */
export function zipMethods(wasmUrl: string | URL | undefined): ZipMethod[] {
  return Object.values(METHODS).map((method) => ({
    method,
    async load() {
      const library = await Library.load(wasmUrl);
      return (data) => {
        try {
          return decodeMethod(library, method, data);
        } catch (error) {
          throw failureOf(error);
        }
      };
    },
  }));
}
