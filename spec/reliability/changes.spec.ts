// Every call that changes files, issued all at once: against a model, through power cuts, and in a process that is killed.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { AesFilter, FilteredSource, HardDiskSource, MemorySource } from '../../index.js';
import { volatileDisk } from '../support/faulty-disk.js';
import { WRITABLE_SOURCES, archiveOf, layered, memfsWith, mendedMemfs } from '../support/sources.js';
import { KEY, contentsOf, noise, tempFolder, until } from '../support/trees.js';
import { apply, call, issue } from './change-model.js';
import { FOLDER, MORE_RUNS, keyOf, modelOf, observe, runs, tree } from './model.js';

jest.setTimeout(120_000 * MORE_RUNS);

const calls = fc.array(call, { minLength: 10, maxLength: 40, size: 'max' });
const START = { 'a/b': 'x', 'a/A/b': 'y', 'b/': '' };

describe('calls that are issued at once', () => {
  test.each([
    ['a folder', 25],
    ['a snapshot of a folder', 25],
    ['memfs', 25],
    ['memory', 200],
    ['a filtered source', 25],
    ['a nested Vfs', 50],
  ])('leave %s as a plain model that takes them in order', async (kind, count) => {
    const make =
      kind === 'memfs'
        ? (files) => new HardDiskSource('/game', { writable: true, fs: mendedMemfs(files) })
        : WRITABLE_SOURCES[kind];
    const property = fc.asyncProperty(calls, async (batch) => {
      const [source, model] = [await make(START), modelOf(START)];
      expect(await issue(source, batch)).toEqual(batch.map((one) => apply(model, one)));
      expect(observe(source)).toEqual(model);
      if (kind === 'a folder' || kind === 'a snapshot of a folder')
        expect(readdirSync(source.location, { recursive: true }).map(keyOf).sort()).toEqual(
          [...model.keys()].sort(),
        );
    });
    await fc.assert(property, runs(count));
  });

  test('do through several layers what they do one by one', async () => {
    const where = fc.constantFrom({}, { at: 'a' }, { at: 'b/a' }, { exclude: ['a/b'] });
    const layers = fc.array(fc.tuple(tree(), fc.boolean(), where), { minLength: 2, maxLength: 3 });
    const property = fc.asyncProperty(layers, calls, async (setup, batch) => {
      const [together, inOrder] = [0, 1].map(() =>
        layered(
          ...setup.map(([files, writable, options]) => [new MemorySource(files, { writable }), options]),
        ),
      );
      const outcomes = [];
      for (const one of batch) outcomes.push(...(await issue(inOrder, [one])));
      expect(await issue(together, batch)).toEqual(outcomes);
      expect(together.sources.map((source) => observe(source))).toEqual(
        inOrder.sources.map((source) => observe(source)),
      );
    });
    await fc.assert(property, runs(200));
  });

  test('see each other in a snapshot above many archives', async () => {
    const archives = await Promise.all(Array.from({ length: 8 }, () => archiveOf({})));
    const vfs = layered(new HardDiskSource(tempFolder(), { writable: true, snapshot: true }), ...archives);
    await Promise.all([
      vfs.writeFile('a', '1'),
      vfs.appendFile('a', '2'),
      vfs.rename('a', 'b'),
      vfs.copy('b', 'c'),
    ]);
    expect(contentsOf(vfs)).toEqual({ b: '12', c: '12' });
  });
});

describe('after a crash', () => {
  const LANES = ['one', 'two', 'three'];
  const FILES = Object.fromEntries(
    LANES.flatMap((lane) => [
      [`${lane}/slot/save`, 'first'],
      [`${lane}/slot/shot`, 'shot'],
    ]),
  );

  /** Each call touches what the one before it did, so within a lane they run in order. */
  const scriptOf = (lane, rounds) =>
    Array.from({ length: rounds }, (_, round) => [
      ['writeFile', `${lane}/old/next`, `round ${round}`, { flag: 'wx' }],
      ['appendFile', `${lane}/old/next`, ', and more'],
      ['rename', `${lane}/old/next`, `${lane}/SLOT/save`],
      ['copy', `${lane}/slot`, `${lane}/backup`],
      ['rename', `${lane}/backup`, `${lane}/old/Backup`],
      ['rename', `${lane}/old/Backup`, `${lane}/old/BACKUP`],
      ['appendFile', `${lane}/old/backup/log`, 'begun'],
      ['remove', `${lane}/old`, { recursive: true }],
    ]).flat();

  /** The files must hold all the calls that were reported done, and of the next one only what it may leave. */
  function expectWhole(source, lane, script, done) {
    const filesOf = (model) =>
      Object.fromEntries([...model].filter(([key, value]) => value !== FOLDER && key.startsWith(lane)));
    const model = modelOf(FILES);
    script.slice(0, done).forEach((one) => apply(model, one));
    const before = filesOf(model);
    if (script[done]) apply(model, script[done]);
    const [after, seen] = [filesOf(model), filesOf(observe(source))];
    const method = script[done]?.[0];
    const holdsAll = (files) => Object.keys(files).every((key) => seen[key] === files[key]);
    const isAllowed = (key) =>
      [before[key], after[key]].includes(seen[key]) ||
      (method === 'appendFile' &&
        seen[key]?.startsWith(before[key] ?? '') &&
        after[key].startsWith(seen[key]));
    const isWhole =
      Object.keys({ ...before, ...after, ...seen }).every(isAllowed) &&
      (method !== 'rename' || holdsAll(before) || holdsAll(after)) &&
      (method !== 'remove' || holdsAll(before) || Object.keys(seen).length === Object.keys(after).length);
    expect(isWhole || { done, before, seen, after }).toBe(true);
  }

  test.each([
    ['plain', (source) => source],
    ['encrypted', (source) => new FilteredSource(source, [new AesFilter(KEY)])],
  ])(
    'by a power cut after any call, no %s file that was reported done is lost, nor both its names',
    async (_, wrap) => {
      const stored = new MemorySource();
      for (const [path, text] of Object.entries(FILES)) await wrap(stored).writeFile(path, text);
      const start = Object.keys(FILES).map((path) => [path, stored.readFileSync(path)]);
      const { fs, cuts, certain } = volatileDisk(Object.fromEntries(start));
      const source = wrap(new HardDiskSource('/game', { fs, writable: true }));
      const scripts = LANES.map((lane) => scriptOf(lane, 2));
      /** For each lane, how many cuts there were when each of its calls was reported done. */
      const reported = LANES.map(() => []);
      await Promise.all(
        scripts.flatMap((script, lane) =>
          script.map(([method, ...rest]) =>
            source[method](...rest).then(() => reported[lane].push(cuts.length)),
          ),
        ),
      );
      expect(cuts.length).toBeGreaterThan(500);
      for (const [moment, cut] of [...cuts, certain()].entries()) {
        const survivor = wrap(new HardDiskSource('/game', { fs: memfsWith(cut) }));
        for (const [lane, script] of scripts.entries())
          expectWhole(survivor, LANES[lane], script, reported[lane].filter((at) => at <= moment).length);
      }
    },
  );

  test('by SIGKILL at random moments, the same holds, and the next removal leaves no trace', async () => {
    const scripts = LANES.map((lane) => scriptOf(lane, 20));
    const program = `
      const { HardDiskSource } = require(${JSON.stringify(join(__dirname, '../../dist/cjs/index.js'))});
      const source = new HardDiskSource(process.argv[1], { writable: true });
      ${JSON.stringify(scripts)}.forEach((script, lane) => script.forEach(([method, ...rest]) =>
        source[method](...rest).then(() => require('node:fs').writeSync(1, String(lane)))));
      setInterval(() => {}, 1000);`;
    for (const chance of noise(20 * MORE_RUNS, runs(1).seed)) {
      const folder = tempFolder(FILES);
      const child = spawn(process.execPath, ['-e', program, folder], {
        stdio: ['ignore', 'pipe', 'inherit'],
      });
      let printed = '';
      child.stdout.on('data', (text) => (printed += text).length > chance % 48 && child.kill('SIGKILL'));
      expect(await once(child, 'close')).toEqual([null, 'SIGKILL']);

      const source = new HardDiskSource(folder, { writable: true });
      for (const [lane, script] of scripts.entries())
        expectWhole(source, LANES[lane], script, printed.split(String(lane)).length - 1);
      await Promise.all(LANES.map((lane) => source.remove(lane, { recursive: true })));
      await until(() => readdirSync(folder).length === 0);
    }
  });
});
