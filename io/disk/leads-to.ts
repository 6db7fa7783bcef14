import { disk } from '#disk';
import { type Fs, realPath } from './file-system.js';

/** Linux opens only the name with this, and not the file, so it cannot block or touch a device. */
const O_PATH = 0o10000000;

/** The real path as Linux keeps it for a descriptor. `realpath` asks about each folder on the way, one call each. */
function pathFromKernel(fs: Fs, path: string): string | undefined {
  try {
    const descriptor = fs.openSync(path, O_PATH);
    try {
      return fs.readlinkSync(`/proc/self/fd/${descriptor}`);
    } finally {
      fs.closeSync(descriptor);
    }
  } catch {
    return undefined;
  }
}

/** @internal Whether `real` is the path with every link resolved. Only `realpath` ever says no. */
export function leadsTo(fs: Fs, path: string, real: string): boolean {
  const canAskKernel = fs === disk.fs && process.platform === 'linux';
  return (canAskKernel && pathFromKernel(fs, path) === real) || realPath(fs, path) === real;
}
