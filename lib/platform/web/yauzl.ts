// yauzl is written for Node. The build brings what it needs in a page, `Buffer` among it.
export { default as yauzl } from 'yauzl';

/** The same memory as the kind of array that yauzl takes. */
export const asBuffer = (bytes: Uint8Array): Buffer =>
  Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
