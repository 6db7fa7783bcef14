import type { Fs } from './file-system.js';

const ONE_MORE_BYTE = /* @__PURE__ */ new Uint8Array(1);

/** @internal Reads a whole file without a `stat`. False if it has not exactly as many bytes as `target`. */
export function readInto(fs: Fs, path: string, target: Uint8Array): boolean {
  const descriptor = fs.openSync(path, 'r');
  try {
    return (
      fs.readSync(descriptor, target, 0, target.length, 0) === target.length &&
      fs.readSync(descriptor, ONE_MORE_BYTE, 0, 1, target.length) === 0
    );
  } finally {
    fs.closeSync(descriptor);
  }
}
