import { disk } from '#disk';
import { VfsError, codeOf, quote } from '../../lib/errors.js';
import { Gate } from '../../lib/tasks/gate.js';
import { displayUrl } from '../../lib/paths/location.js';

/**
 * The part of `node:fs` that is needed, loosely enough that memfs fits. Removing a whole folder also needs `rm`.
 * `link`, `ftruncate`, `copyFile`, `readlinkSync` and `renameSync` are used where they are there.
 */
export type FileSystem = Record<
  | 'closeSync'
  | 'fstatSync'
  | 'lstatSync'
  | 'openSync'
  | 'readSync'
  | 'readdirSync'
  | 'realpathSync'
  | 'statSync'
  | 'close'
  | 'fchmod'
  | 'fchown'
  | 'fsync'
  | 'mkdir'
  | 'open'
  | 'read'
  | 'rename'
  | 'rmdir'
  | 'unlink'
  | 'write',
  (...parameters: never[]) => unknown
>;

/** @internal */
export type Fs = typeof disk.fs;

/** @internal Descriptors are the process's, so whole-file reads and writes of all sources share one bound. */
export const descriptorGate = /* @__PURE__ */ new Gate(48);

/** @internal Calls a function that ends with a Node callback. */
export function call<T = void>(start: (done: (error: unknown, value?: T) => void) => void): Promise<T> {
  return new Promise((resolve, reject) =>
    start((error, value) => (error ? reject(error) : resolve(value as T))),
  );
}

/** @internal The result, or `undefined` if the path leads nowhere. Any other failure, such as `EACCES`, is thrown. */
export function unlessMissing<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG'].includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}

/** @internal The path with every link resolved and, where the system ignores case, in its stored spelling. */
export function realPath(fs: Fs, path: string): string | undefined {
  return unlessMissing(() => {
    try {
      return String((fs.realpathSync.native ?? fs.realpathSync)(path));
    } catch (error) {
      // So the native call fails on Windows volumes that bypass the mount manager, such as many RAM disks.
      if (codeOf(error) !== 'EISDIR') throw error;
      return String(fs.realpathSync(path));
    }
  });
}

/** @internal Like `realPath` for a path that may not exist yet: as much of it is resolved as does. */
export function eventualRealPath(fs: Fs, path: string): string {
  const { dirname, basename, join } = disk.path;
  return (
    realPath(fs, path) ??
    (dirname(path) === path ? path : join(eventualRealPath(fs, dirname(path)), basename(path)))
  );
}

/** @internal Whether one real path is another or lies in it. */
export function isInside(folder: string, path: string): boolean {
  const { sep } = disk.path;
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** @internal The absolute path for a path or a `file:` URL. */
export function absolutePath(location: string | URL): string {
  // An unset variable must not come to mean the working folder.
  if (!location)
    throw new VfsError('EINVAL', 'A path on disk is missing or empty. The working folder is ".".');
  if (/^https?:/i.test(String(location))) {
    throw new VfsError('EINVAL', `${quote(displayUrl(location))} is a URL, where a path on disk is needed.`);
  }
  return /^file:/i.test(String(location)) ? disk.pathOfUrl(location) : disk.path.resolve(String(location));
}
