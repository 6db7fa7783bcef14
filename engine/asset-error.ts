import { VfsError, printable } from '../index.js';

/** A path or name as it stands in a message. */
export function quoted(name: string): string {
  return `"${printable(name)}"`;
}

/** A fault in a file that someone typed, as `path:line: reason`, which editors and terminals turn into a link. */
export function faultAt(path: string, line: number | undefined, reason: string): VfsError {
  const place = line === undefined ? path : `${path}:${line}`;
  return new VfsError('ERR_VFS_ASSET', printable(`${place}: ${reason}`), { path });
}

/** The line, counted from 1, of an offset in text whose lines end with `\n`. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

/** Makes whatever a loader threw name its file. A failure in a dependency keeps its code, and gains the chain. */
export function loadFailure(path: string, error: unknown): VfsError {
  if (!(error instanceof VfsError)) {
    const reason = printable((error as Error | undefined)?.message ?? String(error));
    return new VfsError('ERR_VFS_ASSET', `Cannot load ${quoted(path)}: ${reason}`, { path, cause: error });
  }
  if (error.path === path || error.code === 'ERR_VFS_CYCLE') return error;
  return new VfsError(error.code, `Cannot load ${quoted(path)}: ${error.message}`, {
    path: error.path ?? path,
    source: error.source,
    cause: error,
  });
}
