import { readFileSync, statSync } from 'node:fs';
import { VfsError, toText } from '../../index.js';

/** Room for the trace of some 600,000 reads. */
const LARGEST_MIB = 128;

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
};

/** The failure for a file that an option names. `kind` is what it should be, and `reason` has no full stop. */
export function unusableFile(kind: string, path: string, reason: string, code = 'EINVAL'): VfsError {
  return new VfsError(code, `Cannot use the ${kind} "${path}": ${reason}.`, { path });
}

function readBytes(kind: string, path: string): Uint8Array {
  try {
    if (statSync(path).size <= LARGEST_MIB * 2 ** 20) return readFileSync(path);
  } catch (error) {
    const { code = 'EIO', message } = error as NodeJS.ErrnoException;
    throw unusableFile(kind, path, REASONS[code] ?? message, code.startsWith('ERR_') ? 'EINVAL' : code);
  }
  throw unusableFile(kind, path, `it is over ${LARGEST_MIB} MiB`, 'ERR_VFS_LIMIT');
}

/** Reads a file as editors and shells save it. Bytes that are not text are refused, since a guess would change a password. */
export function readTextFile(kind: string, path: string): string {
  const bytes = readBytes(kind, path);
  try {
    return toText(bytes, { strict: true });
  } catch {
    throw unusableFile(kind, path, 'it is not text in UTF-8 or UTF-16. Save it as UTF-8');
  }
}
