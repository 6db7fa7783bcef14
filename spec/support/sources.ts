import { Volume, createFsFromVolume } from 'memfs';
import {
  AesFilter,
  DeflateFilter,
  FilteredSource,
  HardDiskSource,
  MemorySource,
  Vfs,
  diff,
  openStorage,
} from '../../index.js';
import { KEY, collector, packed, tempFolder } from './trees.js';

export function memfsWith(files = {}, root = '/game') {
  const fs = createFsFromVolume(new Volume());
  fs.mkdirSync(root, { recursive: true });
  for (const [path, data] of Object.entries(files)) {
    fs.mkdirSync(`${root}/${path}`.replace(/[^/]*$/, ''), { recursive: true });
    if (!path.endsWith('/')) fs.writeFileSync(`${root}/${path}`, data);
  }
  return fs;
}

/** memfs miscounts a folder's entries after a rename over a file, and then never removes the folder. */
export function mendedMemfs(files) {
  const fs = memfsWith(files);
  const rename = (from, to, done) => {
    fs.rmSync(to, { force: true });
    fs.rename(from, to, done);
  };
  const renameSync = (from, to) => {
    fs.rmSync(to, { force: true });
    fs.renameSync(from, to);
  };
  return { ...fs, rename, renameSync };
}

export async function archiveOf(files, options = {}) {
  return openStorage(await packed(new MemorySource(files), options), options);
}

export async function patchOf(older, newer, options = {}) {
  const output = collector();
  await diff(new MemorySource(older), new MemorySource(newer), output, options);
  return openStorage(output.bytes, options);
}

/** A Vfs of the sources, winner first. A pair is a source and its mount options. */
export function layered(...sources) {
  const vfs = new Vfs();
  for (const source of sources) vfs.mount(...[source].flat());
  return vfs;
}

async function filtered(files) {
  const folders = Object.keys(files).filter((path) => path.endsWith('/'));
  const inner = new MemorySource(Object.fromEntries(folders.map((path) => [path, ''])));
  const source = new FilteredSource(inner, [new DeflateFilter(), new AesFilter(KEY)]);
  for (const [path, data] of Object.entries(files))
    if (!path.endsWith('/')) await source.writeFile(`/${path}`, data);
  return source;
}

/** Each makes a source that holds the given files. */
export const WRITABLE_SOURCES = {
  'a folder': (files) => new HardDiskSource(tempFolder(files), { writable: true }),
  'a snapshot of a folder': (files) =>
    new HardDiskSource(tempFolder(files), { writable: true, snapshot: true }),
  memfs: (files) => new HardDiskSource('/game', { writable: true, fs: memfsWith(files) }),
  memory: (files) => new MemorySource(files),
  'a filtered source': filtered,
  'a nested Vfs': (files) =>
    layered(layered(new MemorySource(files)), new MemorySource({}, { writable: false })),
};

export const ALL_SOURCES = {
  ...WRITABLE_SOURCES,
  'a jpak': (files) => archiveOf(files),
  'an encrypted jpak': (files) => archiveOf(files, { secret: KEY }),
  'a jpak under many archives': async (files) =>
    layered(...(await Promise.all([{}, {}, {}, {}, {}, {}, {}, files].map((tree) => archiveOf(tree))))),
};
