// Bursts of changes on a real disk. After each, readers see what is there, and the events lead from the old to the new.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { HardDiskSource, MemorySource, openMods } from '../../index.js';
import { layered } from '../support/sources.js';
import { contentsOf, noise, readTree, tempFolder, until, writeTree } from '../support/trees.js';
import { MORE_RUNS } from './model.js';

const FIRST_SEED = Number(process.env.FUZZ_SEED ?? 1);
const SEEDS = Array.from({ length: 4 * MORE_RUNS }, (_, index) => FIRST_SEED + index);
const BURSTS = 15;
const NAMES = ['a', 'b', 'c'];
/** What the system says to a step that the tree does not allow just now. */
const REFUSALS = ['ENOENT', 'ENOTDIR', 'EISDIR', 'EEXIST', 'ENOTEMPTY', 'EINVAL', 'EPERM'];

/** Changes `top/outer/root` and the folder around it, and takes things out to `top/aside` and back. */
function disturber(top, seed) {
  const bytes = noise(100_000, seed).values();
  const pick = (items) => items[bytes.next().value % items.length];
  const root = join(top, 'outer/root');
  const below = (depth) => join(root, ...Array.from({ length: depth }, () => pick(NAMES)));
  const inner = () => below(pick([1, 1, 2, 2, 2, 3, 3, 4]));
  const any = () => pick([root, dirname(root), ...Array.from({ length: 10 }, inner)]);
  const aside = () => join(top, `aside-${pick(NAMES)}`);
  const remove = (path) => fs.rmSync(path, { recursive: true, force: true });
  // No two writes are of one size, so each shows however coarse the clock is.
  let writes = 0;
  const write = (path) => {
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.writeFileSync(path, 'x'.repeat(++writes));
  };
  const move = (from, to) => {
    fs.statSync(from);
    if (from.startsWith(to) || to.startsWith(from)) return;
    remove(to);
    fs.renameSync(from, to);
  };
  const edit = () => write(join(root, pick([...Object.keys(readTree(root)), 'a'])));
  const steps = [
    () => write(inner()),
    () => write(inner()),
    () => write(inner()),
    edit,
    edit,
    () => fs.mkdirSync(inner(), { recursive: true }),
    () => remove(any()),
    (path = any()) => [remove(path), write(join(path, pick(NAMES), pick(NAMES)))],
    (path = inner()) => [remove(path), write(path)],
    () => move(inner(), inner()),
    () => move(any(), aside()),
    () => move(aside(), any()),
    (one = any(), other = pick([inner, aside])(), spare = join(top, 'spare')) => {
      [one, other].forEach((path) => fs.statSync(path));
      if (one.startsWith(other) || other.startsWith(one)) return;
      move(one, spare);
      move(other, one);
      move(spare, other);
    },
  ];
  return async () => {
    for (let count = pick([1, 2, 4, 8, 20]); count > 0; count--) {
      try {
        pick(steps)();
      } catch (error) {
        if (!REFUSALS.includes(error.code)) throw error;
      }
      // Most steps share a turn. The rest meet the watchers at each stage of their work.
      const pause = pick([0, 0, 0, 0, 0, 0, 0, 1, 11, 55]);
      if (pause) await sleep(pause);
    }
  };
}

const within = (files, dir) =>
  Object.fromEntries(Object.entries(files).filter(([path]) => !dir || `${path}/`.startsWith(`${dir}/`)));

const moved = (files, from, to) =>
  Object.fromEntries(
    Object.entries(files).flatMap(([path, text]) =>
      path.startsWith(from) ? [[to + path.slice(from.length), text]] : [],
    ),
  );

/** A game that knows only what events tell it. `expected` gives its files from those on the disk. */
function follower(name, source, dir, expected) {
  const read = () => {
    const entry = source.stat(dir);
    return entry?.type === 'file'
      ? { [entry.path]: source.readFileSync(dir, 'utf8') }
      : contentsOf(source, dir);
  };
  const known = read();
  const [told, faults] = [new Set(), []];
  const listener = ({ type, path }) => {
    if ((type === 'add') === path in known) faults.push(`${type} ${path}`);
    known[path] = undefined;
    if (type === 'remove') delete known[path];
    told.add(path);
  };
  source.watch(dir, listener, { onError: (error) => faults.push(error) });
  return {
    source,
    wanted: (disk) => ({ name, seen: expected(disk), known: expected(disk), faults: [] }),
    actual() {
      let seen;
      try {
        seen = read();
      } catch (error) {
        // A snapshot that has not yet heard of a change names files that are gone.
        seen = { error };
      }
      for (const path of told) if (path in known) known[path] = seen[path];
      return { name, seen, known, faults };
    },
    forget: () => told.clear(),
  };
}

test.each(SEEDS)('seed %i', async (seed) => {
  const top = tempFolder();
  const root = writeTree(join(top, 'outer/root'), { 'a/a/a': '', 'a/b': '', 'b/c/a': '', c: '' });
  const folder = (options) => new HardDiskSource(root, options);
  const base = { 'at/own': 'base' };
  const withBase = layered([folder({ snapshot: true }), { from: 'a', at: 'at' }], new MemorySource(base));
  const followers = [
    follower('live', folder(), '', (disk) => disk),
    follower('snapshot', folder({ snapshot: true }), '', (disk) => disk),
    follower('a subfolder in another case', folder(), 'B/C', (disk) => within(disk, 'b/c')),
    follower('part of a snapshot', folder({ snapshot: true }), 'a/b', (disk) => within(disk, 'a/b')),
    follower('mounted from a subfolder', withBase, 'at', (disk) =>
      'a' in disk ? { at: disk.a } : { ...base, ...moved(disk, 'a/', 'at/') },
    ),
    follower('one mod', await openMods(root, { pattern: 'b', onWarning() {} }), '', (disk) =>
      moved(disk, 'b/', ''),
    ),
  ];
  const burst = disturber(top, seed);
  try {
    for (let round = 0; round < BURSTS; round++) {
      await burst();
      const disk = fs.existsSync(`${root}/`) ? readTree(root) : {};
      const wanted = followers.map((one) => one.wanted(disk));
      const actual = () => followers.map((one) => one.actual());
      await until(() => isDeepStrictEqual(actual(), wanted)).catch(() => expect(actual()).toEqual(wanted));
      followers.forEach((one) => one.forget());
    }
  } finally {
    await Promise.all(followers.map(({ source }) => source.close()));
  }
});
