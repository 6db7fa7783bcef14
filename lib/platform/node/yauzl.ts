import { Buffer } from 'node:buffer';
import library from 'yauzl';

/** yauzl itself. */
export const yauzl = library;

/** The same memory as the kind of array that yauzl takes. */
export const asBuffer = (bytes: Uint8Array): Buffer =>
  Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
