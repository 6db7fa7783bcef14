import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Disk } from '../contracts.js';

/** chokidar drops a file's further changes for 50 ms after one, so each path is reported again after that. */
const SECOND_LOOK_MS = 80;

const watch: Disk['watch'] = (root, onChange, onError, options) => {
  const timers = new Map<string, NodeJS.Timeout>();
  let stopped = false;
  const report = (changed: string): void => {
    if (stopped) return;
    onChange(changed);
    clearTimeout(timers.get(changed));
    const lookAgain = (): void => {
      timers.delete(changed);
      onChange(changed);
    };
    timers.set(changed, setTimeout(lookAgain, SECOND_LOOK_MS));
  };

  // Watching starts at the nearest folder that exists, so that `root` is seen being made, replaced or removed.
  let top = path.dirname(root);
  while (!fs.existsSync(top) && top !== path.dirname(top)) top = path.dirname(top);
  const contains = (folder: string, inner: string): boolean =>
    inner === folder || inner.startsWith(folder.endsWith(path.sep) ? folder : folder + path.sep);
  const ignored = (seen: string): boolean => {
    const absolute = path.resolve(seen);
    if (contains(absolute, root)) return false;
    return options?.shallow ? path.dirname(absolute) !== root : !contains(root, absolute);
  };

  const starting = import('chokidar').then((chokidar) =>
    stopped
      ? undefined
      : chokidar
          .watch(top, { ignored, ignoreInitial: true, atomic: false, ignorePermissionErrors: true })
          .on('all', (_event, changed) => report(contains(root, changed) ? changed : root))
          .on('ready', () => report(root))
          .on('error', onError),
  );
  starting.catch(onError);

  return async () => {
    stopped = true;
    timers.forEach((timer) => clearTimeout(timer));
    await (await starting.catch(() => undefined))?.close();
  };
};

export const disk: Disk = {
  fs,
  path,
  watch,
  isWindows: process.platform === 'win32',
  pathOfUrl: fileURLToPath,
};
