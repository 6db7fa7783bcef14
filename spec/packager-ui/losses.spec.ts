import { mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { openProject, openStorage, pack } from '../../index.js';
import { KEY, contentsOf, readTree, tempFolder } from '../support/trees.js';
import { PLAIN, launch, namesIn, startPackager } from './running-packager.js';

const FILES = { 'art/a.txt': 'a', 'art/b.txt': 'b' };

test('a folder that goes away never empties the archive, and its edits return with it', async () => {
  const root = tempFolder(FILES);
  const { call } = await startPackager(root, 'art');
  const build = { ...PLAIN, output: join(root, 'art.jpak') };
  await call('rename', { path: 'a.txt', name: 'c.txt' });
  await call('build', build);
  const built = readFileSync(build.output);
  renameSync(join(root, 'art'), join(root, 'away'));
  expect((await call('build', build)).failure.code).toBe('ENOENT');
  expect((await call('build', build)).failure.code).toBe('ENOENT');
  expect(readFileSync(build.output)).toEqual(built);
  renameSync(join(root, 'away'), join(root, 'art'));
  expect(namesIn(await call('refresh'))).toEqual(['b.txt', 'c.txt']);
  expect(namesIn(await call('undo'))).toEqual(['a.txt', 'b.txt']);
});

test('a program with a ZIP at its end is not saved over without asking', async () => {
  const root = tempFolder(FILES);
  const output = join(root, 'game.exe');
  await pack(join(root, 'art'), output, { format: 'zip' });
  writeFileSync(output, Buffer.concat([Buffer.from('MZ program'), readFileSync(output)]));
  const { call } = await startPackager(root, 'game.exe');
  expect((await call('view')).result.work.settings.output).toBeUndefined();
  expect((await call('build', { output, format: 'zip', encrypt: false })).failure.code).toBe('REPLACES');
});

test('saving over an archive asks before it drops the encryption or changes the format', async () => {
  const root = tempFolder({ ...FILES, key: KEY });
  const output = join(root, 'a.jpak');
  await pack(join(root, 'art'), output, { secret: KEY });
  const { call } = await startPackager(root, 'a.jpak', '--secret-file', 'key');
  expect((await call('build', { ...PLAIN, output })).failure.message).toContain(
    'is encrypted, and the new archive is not',
  );
  expect((await call('build', { ...PLAIN, output, format: 'zip' })).failure.message).toContain(
    'become a zip',
  );
  expect((await call('build', { ...PLAIN, output, replace: true })).result.encrypted).toBe(false);
});

test('what is made from a configuration with an encrypted layer is encrypted by default', async () => {
  const xml = '<VFS><FilesSource Type="Storage" Name="Base" Path="a.jpak"/></VFS>';
  const root = tempFolder({ ...FILES, key: KEY, 'game.xml': xml });
  await pack(join(root, 'art'), join(root, 'a.jpak'), { secret: KEY });
  const { call } = await startPackager(root, 'game.xml', '--secret-file', 'key');
  expect((await call('view')).result.work.settings.encrypt).toBe(true);
  expect((await call('compare', { older: join(root, 'game.xml') })).result.encrypted).toBe(true);
});

test('no archive takes the place of its configuration or its project file', async () => {
  const xml = '<VFS><FilesSource Type="HardDisk" Name="Art" Path="art"/></VFS>';
  const root = tempFolder({ ...FILES, 'game.xml': xml });
  const { call } = await startPackager(root, 'game.xml');
  await call('saveProject', { path: 'game.json' });
  const before = readTree(root);
  for (const output of ['game.xml', 'game.json']) {
    const request = { ...PLAIN, output, older: join(root, 'art'), replace: true };
    for (const name of ['build', 'patch']) expect((await call(name, request)).failure.code).toBe('EINVAL');
  }
  expect(readTree(root)).toEqual(before);
});

test('extracting never replaces the files that it reads', async () => {
  const root = tempFolder(FILES);
  const { call } = await startPackager(root, 'art');
  await call('rename', { path: 'b.txt', name: 'c.txt' });
  await call('rename', { path: 'a.txt', name: 'b.txt' });
  expect((await call('extract', { to: 'art', replace: true })).failure.message).toContain('original');
  expect(readTree(root)).toEqual(FILES);
  expect((await call('extract', { to: 'art', paths: ['c.txt'] })).result.files).toBe(1);
});

test("extracting never replaces the files in a configuration's layers", async () => {
  const xml = '<VFS><FilesSource Type="Mods" Path="mods"/><FilesSource Type="HardDisk" Path="art"/></VFS>';
  const files = { ...FILES, 'mods/dark/a.txt': 'dark', 'game.xml': xml, 'out/a.txt': 'earlier' };
  const root = tempFolder(files);
  const { call } = await startPackager(root, 'game.xml');
  for (const to of ['art', 'mods/dark']) {
    const { failure } = await call('extract', { to, paths: ['a.txt'], replace: true });
    expect(failure.message).toContain('original');
  }
  expect(readTree(root)).toEqual(files);
  expect((await call('extract', { to: 'out', replace: true })).result.files).toBe(2);
});

test('saving asks before it writes over a project file that another program has changed', async () => {
  const root = tempFolder(FILES);
  const { call } = await startPackager(root, 'art');
  const save = async (replace = false) =>
    (await call('saveProject', { path: 'a.json', replace })).failure?.code;
  expect([await save(), await save()]).toEqual([undefined, undefined]);
  await call('refresh');
  writeFileSync(join(root, 'a.json'), '{ "version": 1, "comment": "by hand" }');
  expect([await save(), await save(true), await save()]).toEqual(['REPLACES', undefined, undefined]);
});

test('rescued work takes its dropped files along when it is saved for good', async () => {
  const root = tempFolder(FILES);
  const first = await startPackager(root, 'art');
  const { folder } = (await first.call('beginDrop')).result;
  await fetch(`${first.url}drop?${new URLSearchParams({ folder, path: 'new.txt' })}`, {
    method: 'PUT',
    body: 'new',
  });
  await first.call('add', { paths: [folder], into: '', contentsOnly: true });
  const [, rescued] = /unsaved work is in (.*?\.json)/.exec(await first.stop());
  const { call } = await startPackager(root, rescued);
  expect((await call('saveProject', { path: rescued })).failure).toBeUndefined();
  await call('saveProject', { path: 'game.json' });
  rmSync(dirname(rescued), { recursive: true });
  const { source } = await openProject(join(root, 'game.json'));
  expect(contentsOf(source)['new.txt']).toBe('new');
  await source.close();
});

test('a name that is left out is refused, so that nothing vanishes unexplained', async () => {
  const root = tempFolder({ ...FILES, 'x.psd': '' });
  const { call } = await startPackager(root, 'art');
  await call('configure', { exclude: ['*.psd'] });
  expect((await call('rename', { path: 'a.txt', name: 'a.psd' })).failure.message).toContain('left out');
  expect((await call('add', { paths: [join(root, 'x.psd')], into: '' })).failure.message).toContain(
    'left out',
  );
  expect(namesIn(await call('view'))).toEqual(['a.txt', 'b.txt']);
});

test('a step that is only in part left out says so', async () => {
  const root = tempFolder({ ...FILES, 'x.psd': '', 'y.txt': '', 'more/deep/z.psd': '', 'more/z.txt': '' });
  const { call } = await startPackager(root, 'art');
  await call('configure', { exclude: ['*.psd', 'more/a.txt'] });
  const labelOf = async (name, body) => (await call(name, body)).result.work.undo;
  const add = (...names) => labelOf('add', { paths: names.map((name) => join(root, name)), into: '' });
  expect(await add('x.psd', 'y.txt')).toBe('Added 2 items, but “x.psd” is left out');
  expect(await add('more')).toBe('Added “more”, but “z.psd” is left out');
  expect(await labelOf('move', { paths: ['a.txt', 'b.txt'], into: 'more' })).toBe(
    'Moved 2 items, but “a.txt” is left out',
  );
  expect(await labelOf('move', { paths: ['y.txt'], into: 'more' })).toBe('Moved “y.txt”');
});

test('a project that is too large to be opened again is not saved', async () => {
  const root = tempFolder(FILES);
  const { call } = await startPackager(root, 'art');
  await call('setChain', {
    paths: Array.from({ length: 1100 }, (_, number) => `${number}`.padEnd(4000, 'x')),
    filters: [],
  });
  expect((await call('saveProject', { path: 'a.json' })).failure.message).toContain(
    'too many single changes',
  );
  expect(readTree(root)).toEqual(FILES);
});

test('a project that opens without its folder keeps it when it is saved, and builds nothing', async () => {
  const project = JSON.stringify({ version: 1, inputs: ['unplugged'], output: 'a.jpak' });
  const root = tempFolder({ 'a.json': project, 'a.jpak': 'last build' });
  const { call } = await startPackager(root, 'a.json');
  await call('saveProject', { path: 'a.json' });
  expect((await call('build', { ...PLAIN, output: 'a.jpak' })).failure.message).toMatch(
    /Nothing was built.*unplugged/,
  );
  expect(JSON.parse(readTree(root)['a.json'])).toEqual(JSON.parse(project));
  expect(readTree(root)['a.jpak']).toBe('last build');
});

test('saving over a ZIP asks before it drops an entry that could not be read', async () => {
  const root = tempFolder({ ...FILES, 'art/up/odd.txt': 'odd' });
  const output = join(root, 'a.zip');
  await pack(join(root, 'art'), output, { format: 'zip' });
  writeFileSync(output, readFileSync(output, 'latin1').replaceAll('up/odd', '../odd'), 'latin1');
  const { call } = await startPackager(root, 'a.zip');
  const { failure } = await call('build', { output, format: 'zip', encrypt: false });
  expect(failure).toMatchObject({ code: 'REPLACES', message: expect.stringContaining('odd.txt') });
});

test('work is saved and rescued though the files that were dropped into it are missing', async () => {
  const edits = [{ add: 'p.files/dropped-abc123', to: '' }];
  const root = tempFolder({ ...FILES, 'p.json': JSON.stringify({ version: 1, inputs: ['art'], edits }) });
  const { call, stop } = await startPackager(root, 'p.json');
  await call('saveProject', { path: join(root, 'q.json') });
  expect(JSON.parse(readFileSync(join(root, 'q.json'), 'utf8')).edits).toEqual(edits);
  await call('remove', { paths: ['a.txt'] });
  const rescue = /is in (\S+\.json)/.exec(await stop())[1];
  expect(JSON.parse(readFileSync(rescue, 'utf8')).edits.at(-1)).toEqual({ delete: 'a.txt' });
});

(process.platform === 'win32' ? test.skip : test)(
  'a saved project opens whatever its names hold',
  async () => {
    const names = ['a\ufffd.txt', 'a\tb', 'a\nb', 'a"b'];
    const root = tempFolder();
    const art = join(root, 'my\\tart');
    mkdirSync(art);
    for (const name of [...names, 'kept']) writeFileSync(join(art, name), '');
    const { call } = await startPackager(root, art);
    await call('remove', { paths: names });
    await call('saveProject', { path: join(root, 'p.json') });
    expect(namesIn(await call('open', { path: join(root, 'p.json') }))).toEqual(['kept']);
  },
);

test('keeping a file that exists as the output asks, since building then does not', async () => {
  const root = tempFolder(FILES);
  const { call } = await startPackager(root, 'art');
  const target = { ...PLAIN, output: join(root, 'art/a.txt') };
  expect((await call('keepSettings', target)).failure.code).toBe('REPLACES');
  expect((await call('build', target)).failure.code).toBe('REPLACES');
  expect(namesIn(await call('keepSettings', { ...target, replace: true }))).toEqual(['b.txt']);
  expect((await call('keepSettings', { ...target, format: 'zip' })).result.work.settings.format).toBe('zip');
});

test('saving with a new password over an archive that was opened by a link makes each edit once', async () => {
  const root = tempFolder(FILES);
  const output = join(root, 'a.jpak');
  await pack(join(root, 'art'), output);
  symlinkSync(output, join(root, 'link.jpak'));
  const { call } = await startPackager(root, 'link.jpak');
  await call('rename', { path: 'b.txt', name: 'c.txt' });
  await call('rename', { path: 'a.txt', name: 'b.txt' });
  const build = { ...PLAIN, output, encrypt: true, secret: KEY, replace: true };
  expect((await call('build', build)).result.encrypted).toBe(true);
  await call('build', build);
  const archive = await openStorage(output, { secret: KEY });
  expect(contentsOf(archive)).toEqual({ 'b.txt': 'a', 'c.txt': 'b' });
  await archive.close();
});

test('work that cannot be rescued is reported, with the cause', async () => {
  const TMPDIR = tempFolder();
  const { call, stop } = await launch(tempFolder(FILES), ['--no-open', 'art'], { TMPDIR });
  await call('remove', { paths: ['a.txt'] });
  rmSync(TMPDIR, { recursive: true });
  expect(await stop()).toMatch(/Your work was not saved\..*ENOENT/);
});

test('saving again takes the later of a dropped file and its copy', async () => {
  const [own, copy] = ['p', 'q'].map((name) => `${name}.files/dropped-abc123/new.txt`);
  const project = JSON.stringify({ version: 1, edits: [{ add: dirname(own), to: '' }] });
  const root = tempFolder({ 'p.json': project, [own]: 'first' });
  const { call } = await startPackager(root, 'p.json');
  await call('saveProject', { path: 'q.json' });
  for (const changed of [own, copy]) {
    writeFileSync(join(root, changed), changed);
    await call('saveProject', { path: 'q.json' });
    expect(readTree(root)[copy]).toBe(changed);
  }
});
