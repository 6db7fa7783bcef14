// A game's own open files on Windows, run on any system: the real disk, with the rules of Windows laid over it.
import fs from 'node:fs';
import { basename, join } from 'node:path';
import {
  HardDiskSource,
  MemorySource,
  createRequestHandler,
  openMods,
  openStorage,
  pack,
  pull,
} from '../../index.js';
import { disk } from '../../lib/platform/node/disk.js';
import { contentsOf, expectBytes, noise, packed, readTree, tempFolder } from '../support/trees.js';

const saves = (folder) => new HardDiskSource(folder, { writable: true });
const textOf = (stream) => String(Buffer.from(stream.readSync()));
const systemError = (code) => Object.assign(new Error(code), { code });

/** By descriptor, where each open file is now. */
const open = new Map();
/** The open files that have been removed. As on Node 20, each keeps its name until it is closed. */
const doomed = new Set();
/** Each rename that has landed, as two names. */
let renames;

/** As Windows does, refuses to replace a file that is open, and to rename a folder that holds one. */
beforeEach(() => {
  const { openSync, closeSync, renameSync, unlink, unlinkSync } = fs;
  const isOpen = (file) => [...open.values()].includes(file);
  [open, doomed].forEach((known) => known.clear());
  renames = [];
  jest.replaceProperty(disk, 'isWindows', true);
  jest.spyOn(fs, 'openSync').mockImplementation((path, ...rest) => {
    if (doomed.has(path)) throw systemError('EPERM');
    const descriptor = openSync(path, ...rest);
    open.set(descriptor, path);
    return descriptor;
  });
  jest.spyOn(fs, 'closeSync').mockImplementation((descriptor) => {
    const path = open.get(descriptor);
    open.delete(descriptor);
    closeSync(descriptor);
    if (!isOpen(path) && doomed.delete(path)) unlinkSync(path);
  });
  jest.spyOn(fs, 'unlink').mockImplementation((path, done) => {
    if (!isOpen(path)) return unlink(path, done);
    doomed.add(path);
    setImmediate(done);
  });
  jest.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
    if (
      doomed.has(from) ||
      [...open.values()].some((path) => path === to || path.startsWith(join(from, '/')))
    )
      throw systemError('EPERM');
    renameSync(from, to);
    renames.push([basename(from), basename(to)]);
    for (const [descriptor, path] of open) if (path === from) open.set(descriptor, to);
  });
  jest.spyOn(fs, 'rename').mockImplementation((from, to, done) => {
    new Promise(setImmediate).then(() => fs.renameSync(from, to)).then(() => done(), done);
  });
});
afterEach(() => jest.restoreAllMocks());

describe("the game's own open files", () => {
  const OLD = noise(400_000);

  test('do not stop a save, and keep their bytes', async () => {
    const folder = tempFolder({ slot: OLD });
    const source = saves(folder);
    const streams = [source.open('slot'), new HardDiskSource(folder).open('slot')];
    const response = await createRequestHandler(source)(new Request('http://game.test/slot'));
    const inFlight = streams[0].read();
    await source.writeFile('slot', 'new');
    // A crash finds the old file or the new, since the save was never moved out of the way.
    expect(renames).toEqual([[expect.stringMatching(/jade-tmp$/), 'slot']]);
    for (const bytes of [inFlight, ...streams.map((stream) => stream.read())]) expectBytes(await bytes, OLD);
    expectBytes(new Uint8Array(await response.arrayBuffer()), OLD);
    await Promise.all(streams.map((stream) => stream.close()));
    expect(readTree(folder)).toEqual({ slot: 'new' });
  });

  test('do not stop it when they are read in a loop', async () => {
    const source = saves(tempFolder({ slot: Buffer.alloc(400_000, 0) }));
    let isDone = false;
    const readOn = async () => {
      while (!isDone) {
        const bytes = await source.readFile('slot');
        expectBytes(bytes, Buffer.alloc(400_000, bytes[0]));
      }
    };
    const loops = Promise.all([readOn(), readOn(), readOn()]);
    for (const turn of [1, 2, 3])
      await source.writeFile('slot', Buffer.alloc(400_000, turn)).catch((error) => (isDone = error));
    expect(isDone).toBe(false);
    isDone = true;
    await loops;
    expect(source.readFileSync('slot')[0]).toBe(3);
  });

  test('do not stop the update of a mod that is mounted and disabled', async () => {
    const [old, fresh] = await Promise.all(['old', 'new'].map((a) => packed(new MemorySource({ a }))));
    const folder = tempFolder({ 'hd.jpak': old });
    const mods = await openMods(folder);
    mods.disable('hd.jpak');
    await saves(folder).writeFile('hd.jpak', fresh);
    mods.enable('hd.jpak');
    await mods.rescan();
    expect(mods.readFileSync('a', 'utf8')).toBe('new');
    await mods.close();
    expect(fs.readdirSync(folder)).toEqual(['hd.jpak']);
  });

  test('do not stop a rename over them, nor the renaming or removal of their folder', async () => {
    const folder = tempFolder({ 'one/a': 'a', 'two/b': 'b', c: 'c', d: 'd' });
    const source = saves(folder);
    const streams = ['one/a', 'two/b', 'd'].map((path) => source.open(path));
    await Promise.all([
      source.rename('one', 'moved'),
      source.remove('two', { recursive: true }),
      source.rename('c', 'd'),
    ]);
    expect(streams.map(textOf)).toEqual(['a', 'b', 'd']);
    await source.close();
    expect(readTree(folder)).toEqual({ 'moved/a': 'a', d: 'c' });
  });

  test('do not stop it when every rename on another thread meets a synchronous read', async () => {
    const folder = tempFolder({ slot: 'old' });
    fs.rename.mockImplementation((_from, _to, done) => setImmediate(done, systemError('EPERM')));
    await saves(folder).writeFile('slot', 'new');
    expect(readTree(folder)).toEqual({ slot: 'new' });
  });

  const REMOVE = ['remove', 'all/slot/a'];
  const WRITE = ['writeFile', 'all/slot/a', 'new'];
  test.each([
    [[REMOVE], {}],
    [[REMOVE, [...WRITE, { flag: 'wx' }]], { 'all/slot/a': 'new' }],
    [[REMOVE, ['appendFile', 'all/slot/a', 'new']], { 'all/slot/a': 'new' }],
    [[REMOVE, ['remove', 'all/slot'], ['remove', 'all']], {}],
    [[WRITE, ['rename', 'all/slot', 'all/b']], { 'all/b/a': 'new' }],
    [[WRITE, ['remove', 'all', { recursive: true }]], {}],
    [
      [
        ['rename', 'all/slot', 'all/b'],
        ['rename', 'all', 'c'],
      ],
      { 'c/b/a': 'old' },
    ],
  ])('pin neither a name nor a folder afterwards: %j', async (calls, files) => {
    const folder = tempFolder({ 'all/slot/a': 'old' });
    const source = saves(folder);
    const stream = source.open('all/slot/a');
    for (const [method, ...parameters] of calls) await source[method](...parameters);
    expect([contentsOf(source), textOf(stream)]).toEqual([files, 'old']);
    await stream.close();
    expect(readTree(folder)).toEqual(files);
  });

  test('do not stop the removal of their folder when Wine has forgotten their device', async () => {
    const source = saves(tempFolder({ 'slot/a': 'old' }));
    const stream = source.open('slot/a');
    const { fstatSync } = fs;
    jest
      .spyOn(fs, 'fstatSync')
      .mockImplementation((descriptor, options) =>
        Object.assign(fstatSync(descriptor, options), { dev: options ? 0n : 0 }),
      );
    await source.remove('slot', { recursive: true });
    expect([source.list(), textOf(stream)]).toEqual([[], 'old']);
    await stream.close();
  });

  test('do not stop a pull over a mounted archive, which is never without its name', async () => {
    const [old, fresh] = await Promise.all(['old', 'new'].map((a) => packed(new MemorySource({ a }))));
    const folder = tempFolder({ 'game.jpak': old, 'site/game.jpak': fresh });
    const path = join(folder, 'game.jpak');
    const mounted = await openStorage(path);
    await pull(join(folder, 'site/game.jpak'), path);
    const pulled = await openStorage(path);
    expect([contentsOf(mounted), contentsOf(pulled)]).toEqual([{ a: 'old' }, { a: 'new' }]);
    expect(renames.map(([from]) => from)).not.toContain('game.jpak');
    await Promise.all([mounted.close(), pulled.close()]);
  });

  test.each([
    ['in one step', () => {}, 1],
    [
      'in two where the disk has no room for a copy',
      () => jest.spyOn(fs, 'copyFile').mockImplementation((_from, _to, done) => done(systemError('ENOSPC'))),
      2,
    ],
  ])('do not stop a mounted archive from being replaced, %s', async (_, prepare, steps) => {
    const folder = tempFolder({ 'game.jpak': await packed(new MemorySource({ a: 'old' })) });
    const path = join(folder, 'game.jpak');
    const old = await openStorage(path);
    prepare();
    await pack(new MemorySource({ a: 'new' }), path);
    const fresh = await openStorage(path);
    expect([contentsOf(old), contentsOf(fresh), renames.length]).toEqual([{ a: 'old' }, { a: 'new' }, steps]);
    await Promise.all([old.close(), fresh.close()]);
    expect(fs.readdirSync(folder)).toEqual(['game.jpak']);
  });
});
