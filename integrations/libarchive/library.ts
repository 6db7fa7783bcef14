// libarchive in WebAssembly, through its C functions. The package's own reader crashes on an archive that fails to
// open, and takes a failure for the end.
import type { LibarchiveWasm } from 'libarchive-wasm';
import type { Identity } from '../../formats/signatures.js';
import { VfsError, printable } from '../../index.js';
import { loadWasm } from './load-wasm.js';

/** Its constants all lie below this address. */
const CONSTANTS_END = 2 ** 20;
const CHUNK = 2 ** 18;
/** The library takes a RAR for a ZIP if one ends in its last 16 KiB, so this many zeros follow it. */
const RAR_PADDING = 2 ** 15;
/** The block that ends a RAR 4. Early programs wrote none, and the library would read on into the padding. */
const RAR4_END = Uint8Array.of(0xc4, 0x3d, 0x7b, 0, 0x40, 7, 0);
/** Some programs write a 7z's modes without these bits. libarchive knows its folders all the same. */
const TYPES: Record<number, Header['type']> = {
  0: 'file',
  0o100000: 'file',
  0o040000: 'directory',
  0o120000: 'link',
};

/** An archive that is open, as addresses in the library's memory. */
export interface Reader {
  archive: number;
  /** Room for one decoded piece, and then the archive's bytes. */
  memory: number;
}

/** What an archive says of one entry. */
export interface Header {
  /** Empty if it is not valid UTF-8. */
  path: string;
  type: 'file' | 'directory' | 'link' | undefined;
  size: number;
  modified: Date;
  isEncrypted: boolean;
  /** Of a symbolic link. */
  target: string;
  /** Of a hard link: the earlier file that it is. */
  twin: string;
}

/**
 * libarchive converts names to the C locale's character set, and this build exports no `setlocale`, so each letter
 * beyond ASCII would become `*`. The C library has the name of that set as one constant, which is as long as "UTF-8".
 */
function useUtf8({ module: { HEAP8 } }: LibarchiveWasm): void {
  // One character for each byte.
  const constants = new TextDecoder('latin1').decode(HEAP8.subarray(0, CONSTANTS_END));
  const at = constants.indexOf('ASCII\0');
  if (at < 0 || at !== constants.lastIndexOf('ASCII\0')) throw new Error('This is not version 1.2.');
  HEAP8.set(new TextEncoder().encode('UTF-8'), at);
}

/** The `VfsError` for whatever the library throws, a crash included. */
export function failureOf(cause: unknown): VfsError {
  if (cause instanceof VfsError) return cause;
  const reason = printable(String((cause as Error | undefined)?.message ?? cause)) || 'a header is wrong';
  const fail = (code: string, message: string): VfsError => new VfsError(code, message, { cause });
  const unpack = 'Unpack it into a folder.';
  if (/encrypt|passphrase/i.test(reason))
    return fail('ERR_VFS_UNSUPPORTED', `It has a password, which libarchive cannot take. ${unpack}`);
  if (/be converted/.test(reason))
    return fail('ERR_VFS_UNSUPPORTED', `A name in it is not valid UTF-8. ${unpack}`);
  if (/allocat|no memory|out of memory/i.test(reason))
    return fail('ERR_VFS_LIMIT', `There is not enough memory to decode it. ${unpack}`);
  if (/unsupported|not supported|support unavailable|unknown codec/i.test(reason))
    return fail('ERR_VFS_UNSUPPORTED', `libarchive cannot read it (${reason}). ${unpack}`);
  return fail('ERR_VFS_CORRUPT', `It cannot be decoded (${reason}). It may be damaged; download it again.`);
}

/** One instance of the library. Each archive gets its own, so that a crash spoils no other, and its memory is freed. */
export class Library {
  private constructor(private readonly wasm: LibarchiveWasm) {}

  static async load(wasmUrl: string | URL | undefined): Promise<Library> {
    try {
      const wasm = await loadWasm(wasmUrl?.toString());
      useUtf8(wasm);
      return new Library(wasm);
    } catch (cause) {
      const advice =
        'Install libarchive-wasm 1.2. In a page or a bundle, give the place of its libarchive.wasm as "wasmUrl".';
      throw new VfsError('ERR_VFS_UNSUPPORTED', `The library that reads it did not load. ${advice}`, {
        cause,
      });
    }
  }

  /** Copies the pieces of an archive into the library's memory. Only one that `isCompressed` is so as a whole. */
  open(pieces: readonly Uint8Array[], { isCompressed = false } = {}): Reader {
    const { wasm } = this;
    const size = pieces.reduce((total, { length }) => total + length, 0);
    const memory = wasm.module._malloc(CHUNK + size);
    if (memory === 0) throw new Error('out of memory');
    let at = memory + CHUNK;
    for (const piece of pieces) {
      new Uint8Array(wasm.module.HEAP8.buffer).set(piece, at);
      at += piece.length;
    }
    const archive = wasm.read_new();
    if (isCompressed) wasm.read_support_filter_all(archive);
    wasm.read_support_format_all(archive);
    wasm.read_open_memory(archive, memory + CHUNK, size);
    return { archive, memory };
  }

  /** `open`, for a whole archive of a known kind. */
  openArchive(bytes: Uint8Array, kind: Identity['kind']): Reader {
    if (kind === 'rar') return this.open([bytes, RAR4_END, new Uint8Array(RAR_PADDING)]);
    return this.open([bytes], { isCompressed: ['gzip', 'xz', 'bzip2'].includes(kind) });
  }

  /** There is no entry after a failure just as at the end. Asked once more, only the end says "eof". */
  nextEntry({ archive }: Reader): Header | undefined {
    const { wasm } = this;
    const entry = wasm.read_next_entry(archive);
    if (entry === 0) {
      const reason = wasm.error_string(archive);
      wasm.read_next_entry(archive);
      if (!reason && wasm.error_string(archive).includes("state 'eof'")) return undefined;
      throw new Error(reason);
    }
    return {
      path: wasm.entry_pathname(entry),
      type: TYPES[wasm.entry_filetype(entry)],
      // It gives the low 32 bits, with a sign.
      size: wasm.entry_size(entry) >>> 0,
      modified: new Date(wasm.entry_mtime(entry) * 1000),
      isEncrypted: wasm.entry_is_encrypted(entry) !== 0,
      target: wasm.entry_symlink(entry),
      twin: wasm.entry_hardlink(entry),
    };
  }

  /** The current entry, in pieces that are each valid until the next. Only a read past the end checks the CRC. */
  *pieces({ archive, memory }: Reader, most = CHUNK): Generator<Uint8Array> {
    const { wasm } = this;
    for (let count; (count = wasm.read_data(archive, memory, most)) > 0;)
      yield new Uint8Array(wasm.module.HEAP8.buffer, memory, count);
  }

  /** Fills `target` with the current entry, and yields after each piece. */
  *fill(reader: Reader, target: Uint8Array): Generator<void> {
    let filled = 0;
    // A sparse file may report its end once before the hole that it ends in.
    for (let pass = 0; pass === 0 || (pass === 1 && filled < target.length); pass++) {
      for (const piece of this.pieces(reader)) {
        if (filled + piece.length > target.length) throw new Error('a file is longer than it declares');
        target.set(piece, filled);
        filled += piece.length;
        yield;
      }
    }
    if (filled < target.length) throw new Error('a file is shorter than it declares');
  }

  /** Needed only before the instance reads another archive. */
  close({ archive, memory }: Reader): void {
    this.wasm.read_free(archive);
    this.wasm.module._free(memory);
  }
}
