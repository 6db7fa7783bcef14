// What Electron's `fs` does, played by mocks over the real disk. Electron itself is not run.
import fs from 'node:fs';
import { join } from 'node:path';
import {
  HardDiskSource,
  MemorySource,
  createRequestHandler,
  extract,
  loadVfs,
  openStorage,
  pack,
} from '../../index.js';
import { layered } from '../support/sources.js';
import { contentsOf, packed, readTree, tempFolder } from '../support/trees.js';
import { watching } from '../support/watching.js';

afterEach(() => jest.restoreAllMocks());

/**
 * Makes a folder behave as app.asar does. Each look gives a new inode and the time at which the program started, and a
 * missing file is `null`. A file is opened as a copy elsewhere, and the system can watch nothing inside.
 */
function appAsar(files, fields) {
  const [app, copies] = [join(tempFolder(), 'app.asar'), tempFolder(files)];
  fs.renameSync(tempFolder(files), app);
  const started = Date.now() + 5000;
  let inode = 0;
  const patch = (name, inside) => {
    const real = fs[name];
    jest
      .spyOn(fs, name)
      .mockImplementation((path, ...rest) =>
        String(path).startsWith(app) ? inside(real, path, ...rest) : real(path, ...rest),
      );
  };
  const look = (real, path, options) => {
    const stats = real(path, { ...options, bigint: false });
    return stats
      ? Object.assign(stats, { ino: ++inode, mtimeMs: started, ctimeMs: started, ...fields })
      : null;
  };
  for (const name of ['statSync', 'lstatSync']) patch(name, look);
  patch('openSync', (real, path, ...rest) => real(path.replace(app, copies), ...rest));
  patch('watch', () => {
    throw Object.assign(new Error('ENOTDIR'), { code: 'ENOTDIR' });
  });
  return app;
}

describe.each([
  ['before 40.9', { dev: 1, blksize: undefined }],
  ['since 40.9', { dev: 1, blksize: 4096 }],
  ['on any other disk that makes up inodes', { blksize: 4096 }],
])('a folder in app.asar, %s,', (_, fields) => {
  const FILES = { a: 'a', 'deep/b': 'b' };
  let app;
  beforeEach(() => (app = appAsar(FILES, fields)));

  test('is read, extracted and packed', async () => {
    const [source, out] = [new HardDiskSource(app), tempFolder()];
    expect([source.readFileSync('DEEP/B', 'utf8'), source.exists('missing')]).toEqual(['b', false]);
    await extract(app, out);
    expect(readTree(out)).toEqual(FILES);
    expect(contentsOf(await openStorage(await packed(source)))).toEqual(FILES);
  });

  test('has ETags that match', async () => {
    const handle = createRequestHandler(new HardDiskSource(app));
    const ask = (headers) => handle(new Request('http://game.test/a', { method: 'HEAD', headers }));
    const tag = (await ask({})).headers.get('ETag');
    expect((await ask({ 'If-None-Match': tag })).status).toBe(304);
  });

  test('gives a watcher no false change, and no error', async () => {
    const [source, markers, onError] = [new HardDiskSource(app), new MemorySource(), jest.fn()];
    const vfs = layered(markers, source);
    const eventsOf = await watching(vfs, [markers], { onError });
    expect([await eventsOf(() => source.refresh()), onError.mock.calls]).toEqual([[], []]);
    await vfs.close();
  });
});

test('an archive in app.asar mounts from XML, and stays unchanged for a watcher', async () => {
  const xml =
    '<VFS><FilesSource Type="Memory" Name="Markers"/><FilesSource Type="Storage" Path="base.jpak"/></VFS>';
  const files = { 'game.xml': xml, 'base.jpak': await packed(new MemorySource({ a: 'a' })) };
  const vfs = await loadVfs(join(appAsar(files, { dev: 1, blksize: 4096 }), 'game.xml'));
  const onError = jest.fn();
  const eventsOf = await watching(vfs, [vfs.source('Markers')], { onError });
  expect([await eventsOf(() => {}), onError.mock.calls, vfs.readFileSync('a', 'utf8')]).toEqual([
    [],
    [],
    'a',
  ]);
  await vfs.close();
});

test('a file named .asar, which its fs shows as a folder, opens as an archive', async () => {
  const folder = tempFolder();
  const path = join(folder, 'mod.asar');
  await pack(new MemorySource({ a: 'a' }), path);
  const { statSync } = fs;
  jest
    .spyOn(fs, 'statSync')
    .mockImplementation((asked, options) =>
      statSync(asked === path && !process.noAsar ? folder : asked, options),
    );
  const archive = await openStorage(path);
  expect([contentsOf(archive), process.noAsar]).toEqual([{ a: 'a' }, undefined]);
  await archive.close();
});
