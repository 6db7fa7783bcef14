import { runtime } from '#runtime';
import { VfsError } from '../errors.js';

/** Bytes on an ordinary `ArrayBuffer`. */
export type Bytes = Uint8Array<ArrayBuffer>;

/** The most that every supported runtime can hold in one array. */
const LARGEST_ARRAY = 2 ** 32 - 1;

/** Memory whose contents are undefined: the caller must fill all of it. */
export function allocate(length: number): Bytes {
  try {
    if (length <= LARGEST_ARRAY) return runtime.allocate(length);
  } catch (error) {
    if ((error as Error).name !== 'RangeError') throw error;
  }
  throw new VfsError(
    'ERR_VFS_LIMIT',
    `${length} bytes do not fit in one buffer. Use open() and read in parts.`,
  );
}

/** A plain array with memory of its own. `Buffer.slice` would share it. */
export function copy(bytes: Uint8Array): Bytes {
  const result = allocate(bytes.length);
  result.set(bytes);
  return result;
}

/** The same bytes as a plain array that spans its whole buffer, copied only if they do not already. */
export function exact(bytes: Uint8Array): Bytes {
  if (bytes.length !== bytes.buffer.byteLength) return copy(bytes);
  return bytes.constructor === Uint8Array ? (bytes as Bytes) : new Uint8Array(bytes.buffer as ArrayBuffer);
}

/** Joins the parts in new memory. */
export function concat(parts: readonly Uint8Array[]): Bytes {
  const result = allocate(parts.reduce((total, part) => total + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    result.set(part, offset);
    offset += part.length;
  }
  return result;
}

/** Not constant-time. */
export function equalBytes(a: Uint8Array, b: Uint8Array): boolean {
  return a.length === b.length && a.every((byte, index) => byte === b[index]);
}

/** A `DataView` on just these bytes. */
export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

const HEX_PAIRS = /* @__PURE__ */ Array.from({ length: 256 }, (_, byte) =>
  byte.toString(16).padStart(2, '0'),
);

/** Lower-case hexadecimal. */
export function toHex(bytes: Uint8Array): string {
  let hex = '';
  for (const byte of bytes) hex += HEX_PAIRS[byte];
  return hex;
}

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** UTF-8. */
export function encodeText(text: string): Bytes {
  return encoder.encode(text);
}

/** UTF-8, character for character: a leading U+FEFF stays, as it must in a name. */
export function decodeText(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

/** What a file can be written from. Text is stored as UTF-8. */
export type FileData = string | ArrayBuffer | ArrayBufferView;

/** A view on binary data, or `undefined` for anything else. Works across realms. */
export function asBytes(data: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  const isBuffer = Object.prototype.toString.call(data) === '[object ArrayBuffer]';
  return isBuffer ? new Uint8Array(data as ArrayBuffer) : undefined;
}

/** A private copy of a file's data, so that the caller may go on changing the original. */
export function copyFileData(data: FileData): Bytes {
  if (typeof data === 'string') return encodeText(data);
  const bytes = asBytes(data);
  if (!bytes) throw new VfsError('EINVAL', `A file's data must be text or bytes, not ${typeof data}.`);
  return copy(bytes);
}
