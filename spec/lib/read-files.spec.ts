import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { BytesStream, FileSource, HardDiskSource, MemorySource, openStorage } from '../../index.js';
import { ALL_SOURCES, archiveOf, layered, patchOf } from '../support/sources.js';
import { expectBytes, failureOf, noise, packed, prose, tempFolder, until } from '../support/trees.js';

const MIB = 2 ** 20;
const turns = async (count) => {
  while (count-- > 0) await new Promise(setImmediate);
};

/** What `readFiles` gives, as sorted lines of "path=text". */
async function linesOf(source, paths, options) {
  const lines = [];
  for await (const { path, bytes } of source.readFiles(paths, options))
    lines.push(`${path}=${Buffer.from(bytes)}`);
  return lines.sort();
}

/** A plugin's source of `count` files of zeros, which logs what is done to it. */
class Numbered extends FileSource {
  log = [];

  constructor(count, size) {
    super({ name: 'Numbered' });
    this.files = Array.from({ length: count }, (_, at) => ({ path: `${at}`, type: 'file', size }));
  }

  lookUp(path) {
    return this.files[path];
  }

  listFolder() {
    return this.files;
  }

  openFound(file) {
    this.log.push(`read ${file.path}`);
    return new BytesStream(new Uint8Array(file.size));
  }
}

describe.each(
  Object.entries({
    ...ALL_SOURCES,
    'a ZIP': async (files) => openStorage(await packed(new MemorySource(files), { format: 'zip' })),
    'a Blob': async (files) => openStorage(new Blob([await packed(new MemorySource(files))])),
  }),
)('readFiles on %s', (_, make) => {
  const files = {
    'empty.bin': new Uint8Array(),
    'a/noise.bin': noise(70_000),
    'a/twin.bin': noise(70_000),
    'a/b/text.txt': prose(200_000),
    'large.bin': noise(1_200_000, 2),
    'small.txt': prose(500),
  };

  test('gives each file once, in memory of its own', async () => {
    await using source = await make(files);
    const seen = [];
    for await (const { path, bytes } of source.readFiles('')) {
      seen.push(path);
      expectBytes(bytes, files[path]);
      expect(bytes.buffer.byteLength).toBe(bytes.length);
      bytes.fill(0);
    }
    expect(seen.sort()).toEqual(Object.keys(files).sort());
  });
});

describe('the paths of readFiles', () => {
  const tree = {
    'ui/a.png': 'a',
    'ui/deep/b.png': 'b',
    'ui/c.txt': 'c',
    'd.png': 'd',
    '[x].txt': 'x',
    'no/': '',
  };

  test.each([
    ['UI\\A.png', ['ui/a.png=a']],
    ['ui/deep', ['ui/deep/b.png=b']],
    ['*.png', ['d.png=d', 'ui/a.png=a', 'ui/deep/b.png=b']],
    ['ui/*.png', ['ui/a.png=a']],
    ['**/deep/*', ['ui/deep/b.png=b']],
    ['{ui,other}/*/b.png', ['ui/deep/b.png=b']],
    ['[x].txt', ['[x].txt=x']],
    ['Ui:*.txt', ['Ui:c.txt=c']],
    [['ui/a.png', 'ui/A.PNG', 'Ui:a.png', 'ui/*.png'], ['ui/a.png=a']],
    [[], []],
    ['no', []],
  ])('%j', async (paths, expected) => {
    const source = await archiveOf(tree);
    source.definePath('Ui', 'ui');
    const onWarning = jest.fn();
    expect(await linesOf(source, paths, { onWarning })).toEqual(expected);
    expect(onWarning).not.toHaveBeenCalled();
  });

  test('each comes from the layer that wins, and deleted ones are left out', async () => {
    const base = { a: 'base', b: 'base', c: 'base', d: 'base' };
    const vfs = layered(
      new MemorySource({ a: 'mod' }),
      await patchOf(base, { a: 'base', b: 'patch', d: 'base' }),
      await archiveOf(base),
    );
    expect(await linesOf(vfs, '')).toEqual(['a=mod', 'b=patch', 'd=base']);
  });

  test('a source that shows in two places gives its files in both', async () => {
    const zip = await openStorage(await packed(new MemorySource({ a: '1' }), { format: 'zip' }));
    const vfs = layered([zip, { at: 'one' }], [layered(zip), { at: 'two' }]);
    expect(await linesOf(vfs, ['one', 'two'])).toEqual(['one/a=1', 'two/a=1']);
  });

  test('many globs list each folder once, and each that matches nothing is named', async () => {
    const numbers = Array.from({ length: 300 }, (_, at) => at);
    const source = new MemorySource(Object.fromEntries(numbers.map((at) => [`unit${at}/${at}-run.png`, ''])));
    const listing = jest.spyOn(source, 'listFolder');
    const shapes = [(at) => `unit${at}/*.png`, (at) => `**/${at}-*`, (at) => `*t${at}/?*.{png,jpg}`];
    const globs = [...numbers.map((at) => shapes[at % 3](at)), 'unit0/0*', 'unit300/*'];
    const onWarning = jest.fn();
    expect(await linesOf(source, globs, { onWarning })).toHaveLength(300);
    expect(onWarning.mock.calls.map(([{ path }]) => path)).toEqual(['unit300/*']);
    expect(listing).toHaveBeenCalledTimes(301);
  });

  test('a missing one fails before anything is read', async () => {
    const source = new Numbered(3, 1);
    expect(await failureOf(() => linesOf(source, ['0', 'nope']))).toMatchObject({
      code: 'ENOENT',
      path: 'nope',
    });
    expect(source.log).toEqual([]);
  });

  test('a glob that matches nothing gives a warning, in preload too', async () => {
    const source = new MemorySource(tree, { name: 'Base' });
    const onWarning = jest.fn();
    expect(await linesOf(source, ['*.ogg', 'd.png'], { onWarning })).toEqual(['d.png=d']);
    const message = 'The glob "*.ogg" matches no file in "Base".';
    expect(onWarning.mock.calls).toEqual([[{ message, path: '*.ogg', source: 'Base' }]]);
    const warn = jest.spyOn(console, 'warn').mockImplementation(() => {});
    await source.preload('*.ogg');
    expect(warn.mock.calls).toEqual([[message]]);
    warn.mockRestore();
  });
});

describe('a loop over readFiles', () => {
  test('hears of its progress, even if it gives the buffers away', async () => {
    const progress = [];
    const onProgress = (step) => progress.push(step);
    for await (const { bytes } of new Numbered(2, 5).readFiles('', { onProgress }))
      structuredClone(bytes, { transfer: [bytes.buffer] });
    expect(progress).toEqual([
      { loaded: 0, total: 10 },
      { loaded: 5, total: 10, path: '0' },
      { loaded: 10, total: 10, path: '1' },
    ]);
  });

  test('is heard by onRead', async () => {
    const vfs = layered(await archiveOf({ 'a/b': '12', c: '3' }));
    const reads = [];
    vfs.onRead(({ path, bytes }) => reads.push([path, bytes]));
    await linesOf(vfs, '');
    expect(reads.sort()).toEqual([
      ['a/b', 2],
      ['c', 1],
    ]);
  });

  test('is read ahead of by a bounded amount, and leaving it stops the reads', async () => {
    const source = new Numbered(100, MIB);
    let taken = 0;
    for await (const file of source.readFiles('')) {
      await turns(3);
      expect(file.bytes).toHaveLength(MIB);
      expect(source.log.length - taken).toBeLessThanOrEqual(16);
      if (++taken === 40) break;
    }
    const before = source.log.length;
    await turns(20);
    expect(source.log).toHaveLength(before);
  });

  test('gets files that are larger than that amount', async () => {
    const sizes = [];
    for await (const { bytes } of new Numbered(3, 17 * MIB).readFiles('')) sizes.push(bytes.length / MIB);
    expect(sizes).toEqual([17, 17, 17]);
  });

  test('that never waits still lets the event loop turn', async () => {
    let hasTurned = false;
    // A slice from the test before may still be running, and would end ahead of this turn.
    await new Promise(setImmediate);
    setImmediate(() => (hasTurned = true));
    for await (const { path } of new Numbered(3, 1).readFiles('')) {
      if (path !== '0') expect(hasTurned).toBe(true);
      for (const end = performance.now() + 5; performance.now() < end;);
    }
  });

  test('lets the event loop turn while folders are listed, and can be cancelled then', async () => {
    const source = new MemorySource(Object.fromEntries([...'abcdefgh'].map((name) => [`${name}/file`, ''])));
    const stop = new AbortController();
    const listFolder = source.listFolder.bind(source);
    const listed = [];
    source.listFolder = (folder) => {
      if (listed.push(folder.path) === 1) setImmediate(() => stop.abort('enough'));
      for (const end = performance.now() + 5; performance.now() < end;);
      return listFolder(folder);
    };
    expect(await failureOf(() => linesOf(source, '', { signal: stop.signal }))).toBe('enough');
    expect(listed.length).toBeLessThan(5);
  });

  test('ends with the reason of its signal, while a read hangs or between files', async () => {
    const hanging = new Numbered(3, 1);
    const first = new AbortController();
    hanging.readFound = () => (first.abort('enough'), new Promise(() => {}));
    expect(await failureOf(() => linesOf(hanging, '', { signal: first.signal }))).toBe('enough');

    const second = new AbortController();
    const files = new Numbered(3, 1).readFiles('', { signal: second.signal });
    await files.next();
    second.abort('enough');
    expect(await failureOf(() => files.next())).toBe('enough');
  });

  test('fails when its source is closed', async () => {
    const vfs = layered(new Numbered(40, MIB));
    const files = vfs.readFiles('');
    await files.next();
    await vfs.close();
    expect(await failureOf(() => files.next())).toMatchObject({ code: 'ERR_VFS_CLOSED' });
  });

  test('fails with the name of a file that goes away', async () => {
    const folder = tempFolder({ a: '1', b: '2' });
    const onProgress = () => rmSync(join(folder, 'b'), { force: true });
    const error = await failureOf(() =>
      linesOf(new HardDiskSource(folder, { name: 'Loose' }), '', { onProgress }),
    );
    expect(error).toMatchObject({ code: 'ENOENT', path: 'b', source: 'Loose' });
  });
});

describe('a source that declares groupFound', () => {
  class Grouped extends Numbered {
    groupFound(files) {
      const load = async () => {
        this.log.push('load');
        if (this.fault) throw this.fault;
        return () => this.log.push('release');
      };
      return [{ files: [files[2], files[1], files[1]], load }];
    }
  }

  test('has each group loaded, read in its order and released. Files in none are read too', async () => {
    const source = new Grouped(3, 0);
    expect(await linesOf(layered(source), '')).toEqual(['0=', '1=', '2=']);
    await until(() => source.log.includes('release'));
    expect(source.log.filter((line) => line !== 'read 0')).toEqual(['load', 'read 2', 'read 1', 'release']);
  });

  test('has its group released when a read fails', async () => {
    const source = new Grouped(3, 0);
    source.readFound = () => Promise.reject(new Error('No luck.'));
    expect((await failureOf(() => linesOf(source, ''))).message).toMatch(
      /^Cannot read "\d" from "Numbered": no luck/,
    );
    await until(() => source.log.includes('release'));
  });

  test('has small files read at once if it says so, and the long way if that fails', async () => {
    const source = new Numbered(3, 0);
    source.groupFound = (files) => [undefined, { files, synchronous: true }];
    source.readFoundSync = ({ path }) => {
      if (path === '1') throw new Error('Not now.');
      return new Uint8Array([65]);
    };
    expect(await linesOf(source, '')).toEqual(['0=A', '1=', '2=A']);
    expect(source.log).toEqual(['read 1']);
  });

  test('is read all the same when a group cannot be loaded', async () => {
    const source = Object.assign(new Grouped(3, 0), { fault: new Error('No luck.') });
    expect(await linesOf(source, '')).toEqual(['0=', '1=', '2=']);
  });
});
