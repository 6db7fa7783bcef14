import { disk } from '#disk';
import { AtomicOutput, sweepFolder } from '../io/disk/atomic-output.js';
import { absolutePath, eventualRealPath, unlessMissing } from '../io/disk/file-system.js';
import { VfsError, explain, quote } from '../lib/errors.js';
import type { OutputStream } from '../lib/streams/virtual-stream.js';
import { isLocation } from '../sources/storage/open-storage.js';

/** Where an archive goes: a path, or an output that is closed on success and aborted on failure. */
export type PackOutput = string | URL | OutputStream;

/** The file that a path names once links are followed, which is the one to replace. */
export function outputPath(to: PackOutput): string | undefined {
  if (!isLocation(to)) return undefined;
  const path = absolutePath(to);
  return lookAtOutput(to, () => eventualRealPath(disk.fs, path));
}

export function cannotWrite(shown: string, error: unknown): never {
  throw explain(error, `Cannot write ${quote(shown)}`, { path: shown });
}

/** `unlessMissing` for a look at the output, whose failure names it. */
export function lookAtOutput<T>(to: PackOutput, look: () => T): T | undefined {
  try {
    return unlessMissing(look);
  } catch (error) {
    return cannotWrite(String(to), error);
  }
}

/** An output for the path, whose failures name it. */
export function createOutput(path: string, shown: string): OutputStream {
  const fail = (error: unknown): never => cannotWrite(shown, error);
  if (/[/\\]$/.test(shown) || lookAtOutput(shown, () => disk.fs.statSync(path))?.isFile() === false) {
    fail(new VfsError('EISDIR', 'It is a folder or a device. Name the archive to write.'));
  }
  void sweepFolder(disk.fs, disk.path.dirname(path));
  const output = new AtomicOutput(disk.fs, path, 'archive');
  return {
    write: (chunk) => output.write(chunk).catch(fail),
    close: () => output.close().catch(fail),
    abort: (reason) => output.abort(reason),
  };
}
