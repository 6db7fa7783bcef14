import { readFileSync } from 'node:fs';
import { VfsError } from '../../index.js';

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not text in UTF-8 or UTF-16. Save it as UTF-8',
};

/** UTF-16 shows by its byte-order mark, or by the zero half of its first character. */
function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || second === 0) return 'utf-16le';
  return (first === 0xfe && second === 0xff) || first === 0 ? 'utf-16be' : 'utf-8';
}

/** The failure for a file that an option names. `kind` is what it should be, and `reason` has no full stop. */
export function unusableFile(kind: string, path: string, reason: string, code = 'EINVAL'): VfsError {
  return new VfsError(code, `Cannot use the ${kind} "${path}": ${reason}.`, { path });
}

/** Reads a file as editors and shells save it. Bytes that are not text are refused, since a guess would change a password. */
export function readTextFile(kind: string, path: string): string {
  try {
    const bytes = readFileSync(path);
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch (error) {
    const { code = 'EIO', message } = error as NodeJS.ErrnoException;
    throw unusableFile(kind, path, REASONS[code] ?? message, code.startsWith('ERR_') ? 'EINVAL' : code);
  }
}
