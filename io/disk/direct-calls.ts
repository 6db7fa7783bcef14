import { disk } from '#disk';
import type { Fs } from './file-system.js';

const QUICK_CALLS = ['mkdir', 'open', 'write', 'close'] as const;

/**
 * @internal A file system for a job that writes thousands of files. The calls that only touch the system's cache are
 * made at once, since a trip to the thread pool costs more than they do. Syncing still goes there, and so does
 * everything on Windows, where a virus scanner may look at each file as it is closed.
 */
export function withDirectCalls(fs: Fs): Fs {
  if (disk.isWindows) return fs;
  const direct = Object.create(fs);
  for (const name of QUICK_CALLS) {
    direct[name] = (...parameters: unknown[]): void => {
      const done = parameters.pop() as (error: unknown, value?: unknown) => void;
      try {
        done(null, (fs[`${name}Sync`] as (...given: unknown[]) => unknown)(...parameters));
      } catch (error) {
        done(error);
      }
    };
  }
  return direct;
}
