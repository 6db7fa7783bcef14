import { posix } from 'node:path';
import { memfsWith } from './sources.js';

const CHANGING_CALLS = [
  'mkdir',
  'open',
  'fchmod',
  'write',
  'fsync',
  'close',
  'rename',
  'unlink',
  'link',
  'rmdir',
  'rm',
];

/** A memfs whose `failAt`th changing call, counted from 0, fails with `code`. `calls` lists those that were made. */
export function failingDisk(files, failAt, code) {
  const real = memfsWith(files);
  const fs = { ...real };
  const calls = [];
  for (const name of CHANGING_CALLS) {
    fs[name] = (...parameters) => {
      if (calls.push(name) - 1 !== failAt) return real[name](...parameters);
      if (name === 'close') real.closeSync(parameters[0]);
      parameters.at(-1)(Object.assign(new Error(`${code}: injected`), { code }));
    };
  }
  return { fs, real, calls };
}

/**
 * A memfs that also models what a power cut leaves. Bytes last only once their file is synced. A name is certain only
 * once its folder is synced, but may have reached the disk before. After each call, `cuts` gains both outcomes.
 */
export function volatileDisk(files) {
  const real = memfsWith(files);
  const fs = { ...real };
  /** Both by inode. */
  const syncedBytes = new Map();
  const syncedNames = new Map();
  const paths = new Map();
  const namesIn = (folder) =>
    real.readdirSync(folder).map((name) => {
      const stats = real.statSync(posix.join(folder, name));
      paths.set(stats.ino, posix.join(folder, name));
      return { name, inode: stats.ino, isFolder: stats.isDirectory() };
    });
  const sync = (path) =>
    real.statSync(path).isDirectory()
      ? syncedNames.set(real.statSync(path).ino, namesIn(path))
      : syncedBytes.set(real.statSync(path).ino, Buffer.from(real.readFileSync(path)));
  const syncAll = (path) => {
    sync(path);
    if (real.statSync(path).isDirectory())
      namesIn(path).forEach(({ name }) => syncAll(posix.join(path, name)));
  };
  const root = real.statSync('/game').ino;
  paths.set(root, '/game');
  const survivors = (list, folder = root, prefix = '') =>
    Object.assign(
      {},
      ...list(folder).map(({ name, inode, isFolder }) =>
        isFolder
          ? survivors(list, inode, `${prefix}${name}/`)
          : { [prefix + name]: syncedBytes.get(inode) ?? '' },
      ),
    );
  const certain = () => survivors((folder) => syncedNames.get(folder) ?? []);
  const latest = () => survivors((folder) => namesIn(paths.get(folder)));

  syncAll('/game');
  const cuts = [];
  const after = (name, parameters) => {
    if (name === 'fsync') {
      latest();
      sync(paths.get(real.fstatSync(parameters[0]).ino));
    }
    cuts.push(certain(), latest());
  };
  for (const name of CHANGING_CALLS) {
    fs[`${name}Sync`] = (...parameters) => {
      const result = real[`${name}Sync`](...parameters);
      after(name, parameters);
      return result;
    };
    fs[name] = (...parameters) => {
      const done = parameters.pop();
      real[name](...parameters, (error, result) => {
        after(name, parameters);
        done(error, result);
      });
    };
  }
  return { fs, cuts, certain };
}
