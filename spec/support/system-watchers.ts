import { EventEmitter } from 'node:events';
import fs from 'node:fs';
import { join, relative } from 'node:path';

const { platform } = process;
afterEach(() => Object.defineProperty(process, 'platform', { value: platform }));

/** Lists the paths of the system's watchers that are open. `refuse(path)` may give a code with which opening one fails. */
export function spyOnWatchers(refuse = () => undefined) {
  const open = new Map();
  const { watch } = fs;
  jest.spyOn(fs, 'watch').mockImplementation((path, ...rest) => {
    const code = refuse(path);
    if (code) throw Object.assign(new Error(`${code}: refused, watch`), { code });
    const watcher = watch(path, ...rest);
    const close = watcher.close.bind(watcher);
    open.set(watcher, path);
    return Object.assign(watcher, { close: () => open.delete(watcher) && close() });
  });
  return (root = '') => {
    const paths = [...open.values()].filter((path) => path.startsWith(root));
    return paths.map((path) => (root ? relative(root, path) : path)).sort();
  };
}

/** Poses as a system that watches whole trees. Nothing is reported but what `emit` is given. */
export function poseAsWindows() {
  const open = new Set();
  Object.defineProperty(process, 'platform', { value: 'win32' });
  jest.spyOn(fs, 'watch').mockImplementation((path, { recursive }, listener) => {
    fs.statSync(path);
    const watcher = Object.assign(new EventEmitter(), { path, recursive, listener });
    open.add(watcher);
    return Object.assign(watcher, { close: () => open.delete(watcher) });
  });
  return {
    below: (root) => [...open].filter(({ path }) => path.startsWith(root)),
    emit(type, changed) {
      for (const { path, recursive, listener } of [...open]) {
        const name = relative(path, changed);
        if (name && !name.startsWith('..') && (recursive || join(changed, '..') === path))
          listener(type, name);
      }
    },
  };
}
