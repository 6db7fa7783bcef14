import { join } from 'node:path';
import { diff, openSource, pack, verify } from '../../index.js';
import { KEY, collector, contentsOf, failureOf, packed, tempFolder } from '../support/trees.js';

const project = (fields) => JSON.stringify({ version: 1, ...fields });
const folderWith = (files) => tempFolder({ 'assets/a.txt': 'one', 'assets/b.psd': 'two', ...files });

async function filesAt(path) {
  const source = await openSource(path);
  try {
    return contentsOf(source);
  } finally {
    await source.close();
  }
}

test('openSource gives the files that a project would pack', async () => {
  const edits = [{ move: 'a.txt', to: 'text/a.txt' }];
  const folder = folderWith({
    'Game.JSON': `\ufeff${project({ inputs: 'assets', edits, exclude: '*.psd' })}`,
  });
  expect(await filesAt(join(folder, 'Game.JSON'))).toEqual({ 'text/a.txt': 'one' });
  expect(await verify(join(folder, 'Game.JSON'))).toMatchObject({ ok: true, files: 1 });
});

test('a folder, an archive or a configuration that is named .json is no project', async () => {
  const folder = folderWith({
    'folder.json/a.txt': 'one',
    'archive.json': await packed(tempFolder({ 'a.txt': 'one' })),
    'xml.json': '<VFS><FilesSource Type="HardDisk" Path="folder.json"/></VFS>',
  });
  for (const name of ['folder.json', 'archive.json', 'xml.json'])
    expect(await filesAt(join(folder, name))).toEqual({ 'a.txt': 'one' });
});

test('a mistake in a project is reported as one', async () => {
  const folder = folderWith({ 'game.json': '// mine\n{}' });
  const error = await failureOf(() => openSource(join(folder, 'game.json')));
  expect(error).toMatchObject({ code: 'ERR_VFS_CONFIG', message: expect.stringContaining('no comments') });
});

test('a project may be the input of another, but not of itself', async () => {
  const folder = folderWith({
    'inner.json': project({ inputs: 'assets', exclude: '*.psd' }),
    'outer.json': project({ inputs: ['inner.json', { path: 'inner.json', at: 'again' }] }),
    'ping.json': project({ inputs: 'pong.json' }),
    'pong.json': project({ inputs: 'ping.json' }),
  });
  expect(await filesAt(join(folder, 'outer.json'))).toEqual({ 'a.txt': 'one', 'again/a.txt': 'one' });
  const error = await failureOf(() => openSource(join(folder, 'ping.json')));
  expect(error).toMatchObject({
    code: 'ERR_VFS_CONFIG',
    message: expect.stringContaining('input of itself'),
  });
});

test('a project that asks for encryption is written without a secret only by force', async () => {
  const folder = folderWith({
    'game.json': project({ inputs: 'assets', encrypt: true }),
    'game.xml': '<VFS><FilesSource Type="Project" Path="game.json"/></VFS>',
  });
  const file = join(folder, 'game.json');
  const refusal = { code: 'ERR_VFS_SECRET', message: expect.stringContaining('asks for encryption') };
  await expect(pack(file, collector())).rejects.toMatchObject(refusal);
  await expect(pack(join(folder, 'game.xml'), collector())).rejects.toMatchObject(refusal);
  await expect(diff(tempFolder(), file, collector())).rejects.toMatchObject(refusal);
  expect(await pack(file, collector(), { force: true })).toMatchObject({ files: 2 });
  expect((await pack(file, collector(), { secret: KEY })).warnings).toEqual([]);
});

test('an encrypted input is written plain only by force, or with a secret for the input alone', async () => {
  const folder = folderWith({
    'game.json': project({ inputs: 'locked.jpak' }),
    'game.xml': '<VFS><FilesSource Type="Storage" Path="locked.jpak" Secret="GAME_KEY"/></VFS>',
  });
  const locked = join(folder, 'locked.jpak');
  await pack(join(folder, 'assets'), locked, { secret: KEY });
  const refusal = { code: 'ERR_VFS_SECRET', message: expect.stringContaining('"locked.jpak" is encrypted') };
  for (const name of ['locked.jpak', 'game.json', 'game.xml']) {
    await using source = await openSource(join(folder, name), { secret: KEY });
    await expect(pack(source, collector())).rejects.toMatchObject(refusal);
    await expect(diff(tempFolder(), source, collector())).rejects.toMatchObject(refusal);
    expect(await pack(source, collector(), { force: true })).toMatchObject({ files: 2 });
  }
  const secrets = { GAME_KEY: KEY };
  await expect(pack(join(folder, 'game.xml'), collector(), { secrets })).rejects.toMatchObject(refusal);
  expect(await pack(locked, collector(), { inputSecret: KEY })).toMatchObject({ files: 2 });
});
