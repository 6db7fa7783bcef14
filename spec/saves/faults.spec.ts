import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { AesFilter, DeflateFilter, FilteredSource, HardDiskSource, MemorySource } from '../../index.js';
import { openSaves } from '../../saves/index.js';
import { PROJECT_ROOT } from '../support/browser.js';
import { failingDisk, volatileDisk } from '../support/faulty-disk.js';
import { KEY, readTree, tempFolder } from '../support/trees.js';
import { namesOf, saveVersions, textsOf } from './stored.js';

const filesOf = (source) =>
  Object.fromEntries(
    source.getFiles('', { recurse: true }).map((path) => [path, Buffer.from(source.readFileSync(path))]),
  );

async function fourVersions() {
  const source = new MemorySource();
  await saveVersions(await openSaves(source), 'a', 4);
  return filesOf(source);
}

/** The slot's state, and then that of each backup. */
async function historyOf(files, name = 'a') {
  const states = [(await textsOf(await openSaves(new MemorySource(files)), name))?.state];
  for (const { id } of await (await openSaves(new MemorySource(files), { backups: 9 })).listBackups(name)) {
    const saves = await openSaves(new MemorySource(files));
    await saves.restore(name, id);
    states.push((await textsOf(saves, name)).state);
  }
  return states.join();
}

const onDisk = (fs) => new HardDiskSource('/game', { writable: true, fs });
const quietly = { onWarning() {} };

describe.each([
  ['with hard links', {}],
  [
    'without hard links',
    { link: (_from, _to, done) => done(Object.assign(new Error('FAT'), { code: 'EPERM' })) },
  ],
])('on a disk %s', (_, changes) => {
  test.each(['save', 'saveNow'])(
    'a power cut at any step of %s leaves the old slot or the new, and the backups',
    async (call) => {
      const { fs, cuts, certain } = volatileDisk(await fourVersions());
      const saves = await openSaves(onDisk({ ...fs, ...changes }));
      const saving = saves[call]('a', { state: 'v5' });
      if (call === 'saveNow') expect(await historyOf(certain())).toBe('v5,v4,v3,v2,v1');
      await Promise.all([saving, saves.close()]);
      expect(await historyOf(certain())).toBe('v5,v4,v3,v2');
      const seen = new Set();
      for (const files of cuts) seen.add(await historyOf(files));
      const between = call === 'save' ? 'v4,v4,v3,v2,v1' : 'v5,v3,v2,v1';
      expect([...seen].sort()).toEqual(['v4,v3,v2,v1', between, 'v5,v4,v3,v2,v1', 'v5,v4,v3,v2'].sort());
    },
  );

  test.each(['ENOSPC', 'EIO'])(
    '%s at any step leaves the old slot with its backups, or the new one',
    async (code) => {
      const files = await fourVersions();
      const outcomes = new Set();
      for (let step = 0, hasFailed = true; hasFailed; step++) {
        const { fs, real, calls } = failingDisk(files, step, code);
        const saves = await openSaves(onDisk({ ...fs, ...changes }), quietly);
        const result = await saves.save('a', { state: 'v5' }).then(
          () => 'saved',
          (error) => error.code,
        );
        const history = await historyOf(filesOf(onDisk(real)));
        expect(history).toMatch(result === 'saved' ? /^v5,(v4,)?v3,v2/ : /^(v5,|v4,)?v4,v3,v2,v1$/);
        outcomes.add(result);
        hasFailed = calls.length > step;
      }
      expect([...outcomes].sort()).toEqual([code, 'saved']);
    },
  );

  test('a disk that stays full refuses every save, and loses nothing however often it is tried', async () => {
    const { fs, real } = failingDisk(await fourVersions(), -1);
    const full = Object.assign(new Error('full'), { code: 'ENOSPC' });
    const write = (...parameters) => parameters.at(-1)(full);
    const writeFileSync = () => {
      throw full;
    };
    const saves = await openSaves(onDisk({ ...fs, ...changes, write, writeFileSync }));
    const before = real.readdirSync('/game', { recursive: true }).sort();
    for (let tries = 0; tries < 4; tries++) {
      await expect(saves.save('a', { state: 'v5' })).rejects.toMatchObject({ code: 'ENOSPC' });
      expect(() => saves.saveNow('a', { state: 'v5' })).toThrow(/slot "a".*disk is full/);
    }
    expect(real.readdirSync('/game', { recursive: true }).sort()).toEqual(before);
    expect(await historyOf(filesOf(onDisk(real)))).toBe('v4,v3,v2,v1');
  });
});

test('a power cut during a rename leaves the slot under one name', async () => {
  const { fs, cuts } = volatileDisk(await fourVersions());
  await (await openSaves(onDisk(fs))).rename('a', 'b');
  const seen = new Set();
  for (const files of cuts) {
    const saves = await openSaves(new MemorySource(files));
    const names = await namesOf(saves);
    seen.add(`${names}: ${(await textsOf(saves, names[0])).state}`);
  }
  expect([...seen]).toEqual(['a: v4', 'b: v4']);
});

describe('in other processes', () => {
  function start(folder, body) {
    const script = `
      import { AesFilter, DeflateFilter, FilteredSource, HardDiskSource, toText } from 'jade-vfs';
      import { openSaves } from 'jade-vfs/saves';
      const disk = new HardDiskSource(process.argv[1], { writable: true });
      const filters = [new DeflateFilter(), new AesFilter('${KEY}')];
      const saves = await openSaves(disk, { filters });
      ${body}`;
    const options = { cwd: PROJECT_ROOT, stdio: ['pipe', 'pipe', 'inherit'] };
    return spawn(process.execPath, ['--input-type=module', '-e', script, folder], options);
  }
  const chain = () => [new DeflateFilter(), new AesFilter(KEY)];
  const savesIn = (folder) => openSaves(new HardDiskSource(folder, { writable: true }), { filters: chain() });

  /** Both begin at the same moment. */
  async function runTwo(folder, body) {
    const waiting = `console.log(); for await (const _ of process.stdin); ${body}`;
    const children = [start(folder, waiting), start(folder, waiting)];
    await Promise.all(children.map(({ stdout }) => once(stdout, 'data')));
    const codes = await Promise.all(children.map((child) => (child.stdin.end(), once(child, 'exit'))));
    expect(codes.map(([code]) => code)).toEqual([0, 0]);
  }

  test('two that each update 50 times give 100', async () => {
    const folder = `${tempFolder()}/not yet there`;
    await runTwo(
      folder,
      `for (let n = 0; n < 50; n++) await saves.update('n', (files) => ({ n: String(Number(files ? toText(files.n) : 0) + 1) }));`,
    );
    expect(await textsOf(await savesIn(folder), 'n')).toEqual({ n: '100' });
    expect(Object.keys(readTree(folder))).toHaveLength(4);
  });

  test('two that each append 150 lines through filters give 300', async () => {
    const folder = tempFolder();
    await runTwo(
      folder,
      `const source = new FilteredSource(disk, filters);
      for (let n = 0; n < 150; n++) await source.appendFile('log', process.pid + ' ' + n + '\\n');`,
    );
    const log = await new FilteredSource(new HardDiskSource(folder), chain()).readFile('log', 'utf8');
    expect(new Set(log.trim().split('\n')).size).toBe(300);
  });

  test('a kill never mixes two saves, loses one that had resolved, or leaves the lock taken', async () => {
    const folder = tempFolder();
    for (let kill = 0; kill < Number(process.env.KILLS ?? 12); kill++) {
      const child = start(
        folder,
        `for (let n = 0; ; n++) {
        await saves.save('a', { state: String(n), shot: new Blob([String(n).padEnd(300_000, '_')]) });
        process.stdout.write(n + '\\n');
      }`,
      );
      await once(child.stdout, 'readable');
      const output = text(child.stdout);
      await new Promise((resolve) => setTimeout(resolve, kill * 7));
      child.kill('SIGKILL');
      const [lines] = await Promise.all([output, once(child, 'exit')]);
      const saves = await savesIn(folder);
      expect((await saves.load('a')).recovered).toBe(false);
      const { state, shot } = await textsOf(saves, 'a');
      expect(String(parseInt(shot))).toBe(state);
      expect(Number(state)).toBeGreaterThanOrEqual(Number(lines.trim().split('\n').at(-1)));
    }
  });

  test('saveNow on exit lands, whichever step a pending save has reached', async () => {
    const folder = tempFolder();
    // Each slot's save is one more turn of the event loop along.
    const child = start(
      folder,
      `const names = Array.from({ length: 40 }, (_, n) => 'slot ' + n);
      for (const name of names) await saves.save(name, { state: 'old' });
      process.on('exit', () => names.forEach((name) => saves.saveNow(name, { state: 'exit' })));
      for (const name of names) {
        saves.save(name, { state: 'pending' });
        await new Promise((resolve) => setTimeout(resolve, 1));
      }
      process.exit(0);`,
    );
    expect((await once(child, 'exit'))[0]).toBe(0);
    const saves = await savesIn(folder);
    const slots = await Promise.all((await namesOf(saves)).map((name) => textsOf(saves, name)));
    expect(slots).toEqual(Array(40).fill({ state: 'exit' }));
  });
});
