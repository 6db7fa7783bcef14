// A build's settings are the project's, and what is approved is what ships.
import { execFileSync } from 'node:child_process';
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generateSigningKeys, listPlugins, openStorage, pack } from '../../index.js';
import { PROJECT_ROOT } from '../support/browser.js';
import { KEY, OTHER_KEY, contentsOf, readTree, tempFolder, writeTree } from '../support/trees.js';
import { BIN, PLAIN, namesIn, startPackager } from './running-packager.js';

const FILES = { 'art/a.txt': 'a', 'art/b.txt': 'b' };
const RULES = [{ pattern: ['*.txt'], filters: [] }];
const opened = (root, name, options = {}) => openStorage(readFileSync(join(root, name)), options);
const run = (cwd, ...parameters) =>
  String(
    execFileSync(process.execPath, [BIN, ...parameters], {
      cwd,
      stdio: 'pipe',
      env: { ...process.env, JADE_VFS_CACHE: tempFolder() },
    }),
  );

test('settings that are only kept are unsaved work, and Ctrl-C rescues them', async () => {
  const root = tempFolder({ ...FILES, 'a.key': (await generateSigningKeys()).signingKey });
  const { call, stop } = await startPackager(root, 'art');
  const settings = {
    output: join(root, 'a.jpak'),
    format: 'jpak',
    encrypt: true,
    partSize: 4096,
    release: 1,
    keyFile: join(root, 'a.key'),
  };
  const { work } = (await call('keepSettings', { ...settings, secret: KEY })).result;
  expect(work).toMatchObject({ settings, unsaved: true, hasSecret: true });
  await call('build', settings);
  await (await openStorage(settings.output, { secret: KEY })).close();
  const [, rescued] = /unsaved work is in (.*?\.json)/.exec(await stop());
  expect(readFileSync(rescued, 'utf8')).not.toContain(KEY.slice(4));
  expect((await (await startPackager(root, rescued)).call('view')).result.work.settings).toEqual(settings);
});

test('what was built is what `pack` builds, whatever is undone', async () => {
  const { signingKey, publicKey } = await generateSigningKeys();
  const root = tempFolder({ ...FILES, key: KEY, 'a.key': signingKey });
  const { call } = await startPackager(root, 'art');
  await call('saveProject', { path: 'a.json' });
  await call('remove', { paths: ['a.txt'] });
  await call('build', {
    ...PLAIN,
    output: 'a.jpak',
    encrypt: true,
    secret: KEY,
    keyFile: 'a.key',
    release: 3,
  });
  expect((await call('undo')).result.work.unsaved).toBe(true);
  await call('saveProject', { path: 'a.json' });
  rmSync(join(root, 'a.jpak'));
  run(root, 'pack', 'a.json', '--secret-file', 'key');
  const archive = await opened(root, 'a.jpak', { secret: KEY, publicKey });
  expect(archive.info).toMatchObject({ encrypted: true, signed: true, release: 3 });
  expect(contentsOf(archive)).toEqual({ 'a.txt': 'a', 'b.txt': 'b' });
});

test('a signing key in the place of its file gets into no project', async () => {
  const { signingKey } = await generateSigningKeys();
  const root = tempFolder({ ...FILES, 'a.json': JSON.stringify({ version: 1, keyFile: signingKey }) });
  const { call } = await startPackager(root, 'art');
  const { failure } = await call('keepSettings', { ...PLAIN, output: 'a.jpak', keyFile: signingKey });
  expect(failure.message).toContain('the signing key itself');
  expect((await call('open', { path: 'a.json' })).failure.message).toContain('cannot hold a signing key');
});

test('a plain build of a folder leaves nothing to save', async () => {
  const { call } = await startPackager(tempFolder(FILES), 'art');
  await call('build', { ...PLAIN, output: 'a.jpak' });
  expect((await call('view')).result.work.unsaved).toBe(false);
});

test('a project among its assets builds beside them, and packs no earlier output', async () => {
  const root = tempFolder(FILES);
  const { call } = await startPackager(root, 'art');
  expect((await call('saveProject', { path: 'art/a.json' })).result.work.stem).toBe(join(root, 'art'));
  for (const output of ['art/1.jpak', 'art/2.jpak']) await call('build', { ...PLAIN, output });
  await call('saveProject', { path: 'art/a.json' });
  run(root, 'pack', 'art/a.json');
  expect(contentsOf(await opened(root, 'art/2.jpak'))).toEqual({ 'a.txt': 'a', 'b.txt': 'b' });
});

test("a web game's configuration serves the commands, also through a project", async () => {
  const root = tempFolder({ key: KEY });
  const xml = join(PROJECT_ROOT, 'demo/game.xml');
  const { call } = await startPackager(root, xml, '--secret-file', 'key');
  await call('saveProject', { path: 'a.json' });
  run(root, 'pack', 'a.json', '-o', 'a.jpak', '--secret-file', 'key');
  await pack(xml, join(root, 'b.jpak'), { secret: KEY });
  for (const name of ['a.jpak', 'b.jpak'])
    expect((await opened(root, name, { secret: KEY })).exists('Scripts/rules.lua')).toBe(true);
  expect(run(root, 'conflicts', xml, '--secret-file', 'key')).toMatch(/\d+ conflicts?\./);
});

test('edits return with their folder, whatever was done while it was away', async () => {
  const root = tempFolder({ ...FILES, 'more/c.txt': 'c', 'd.txt': 'd' });
  const { call } = await startPackager(root, 'art');
  await call('add', { paths: [join(root, 'more/c.txt')], into: '' });
  await call('rename', { path: 'c.txt', name: 'e.txt' });
  for (const name of ['art', 'more']) renameSync(join(root, name), join(root, `${name}-away`));
  await call('refresh');
  expect(namesIn(await call('add', { paths: [join(root, 'd.txt')], into: '' }))).toEqual(['d.txt']);
  for (const name of ['art', 'more']) renameSync(join(root, `${name}-away`), join(root, name));
  expect(namesIn(await call('refresh'))).toEqual(['a.txt', 'b.txt', 'd.txt', 'e.txt']);
});

test('settings are still unsaved after a build', async () => {
  const packager = await startPackager(tempFolder(FILES), 'art');
  await packager.call('configure', { rules: RULES, exclude: ['b.*'] });
  await packager.call('build', { ...PLAIN, output: 'a.jpak' });
  expect((await packager.call('open')).failure.code).toBe('UNSAVED');
  const [, rescued] = /unsaved work is in (.*?\.json)/.exec(await packager.stop());
  expect(JSON.parse(readFileSync(rescued, 'utf8'))).toMatchObject({ rules: RULES, exclude: ['b.*'] });
});

test('every format that is offered builds, and a one-off build changes no setting', async () => {
  const project = { version: 1, inputs: ['art'], output: 'a.jpak', encrypt: true, rules: RULES };
  const root = tempFolder({ ...FILES, 'a.json': JSON.stringify(project) });
  const { call } = await startPackager(root, 'a.json');
  const formats = (await call('setup')).result.formats.map(({ id }) => id);
  expect(formats).toEqual(listPlugins().formats.flatMap(({ id, writer }) => (writer ? id : [])));
  for (const format of formats) {
    const built = await call('build', {
      output: `once.${format}`,
      format,
      encrypt: false,
      once: true,
      replace: true,
    });
    expect(built).toMatchObject({ result: { files: 2 } });
    expect(await (await opened(root, `once.${format}`)).readFile('b.txt', 'utf8')).toBe('b');
  }
  await call('saveProject', { path: 'a.json' });
  expect(JSON.parse(readTree(root)['a.json'])).toEqual(project);
});

test('a build asks before it drops or changes a password', async () => {
  const xml =
    '<VFS><FilesSource Type="HardDisk" Path="empty"><Filter Type="aes"/></FilesSource><FilesSource Type="HardDisk" Path="art"/></VFS>';
  const { call } = await startPackager(
    tempFolder({ ...FILES, 'empty/': '', key: KEY, 'a.xml': xml }),
    'a.xml',
    '--secret-file',
    'key',
  );
  const questionOf = async (more) =>
    (await call('build', { ...PLAIN, output: 'a.jpak', ...more })).failure?.message;
  expect(await questionOf({})).toContain('will not be encrypted');
  expect(await questionOf({ encrypt: true })).toBeUndefined();
  expect(await questionOf({})).toContain('is encrypted, and the new archive is not');
  expect(await questionOf({ encrypt: true, secret: OTHER_KEY })).toContain('another password');
});

test('a patch holds what was compared, under the exclusions and rules of the project', async () => {
  const root = tempFolder({
    ...FILES,
    'art/new.psd': '',
    'old/a.txt': 'old',
    'old/gone.txt': '',
    'old/old.psd': '',
  });
  const { call } = await startPackager(root, 'art');
  await call('configure', { rules: RULES, exclude: ['*.psd'] });
  const patch = { older: join(root, 'old'), output: 'patch.jpak', encrypt: false };
  const first = (await call('compare', patch)).result;
  expect(first).toMatchObject({ added: ['b.txt'], changed: ['a.txt'], deleted: ['gone.txt'] });
  expect((await call('compare', { ...patch, newer: join(root, 'art') })).result).toEqual(first);

  writeTree(root, { 'art/c.txt': 'c'.repeat(999) });
  rmSync(join(root, 'art/b.txt'));
  expect((await call('patch', { ...patch, approved: first })).failure.code).toBe('OUTDATED');
  const approved = (await call('compare', patch)).result;
  expect((await call('patch', { ...patch, approved })).result).toMatchObject({ files: 2, deleted: 1 });
  const built = await opened(root, 'patch.jpak');
  expect([Object.keys(contentsOf(built)), built.deletions()]).toEqual([['a.txt', 'c.txt'], ['gone.txt']]);
  expect((await built.details('c.txt')).filters).toEqual([]);
});

test('a configuration is never built over one of its layers', async () => {
  const root = tempFolder({ ...FILES, 'a.xml': '<VFS><FilesSource Type="Storage" Path="base.jpak"/></VFS>' });
  await pack(join(root, 'art'), join(root, 'base.jpak'));
  const before = readTree(root);
  const { call } = await startPackager(root, 'a.xml');
  const { failure } = await call('build', { ...PLAIN, output: 'base.jpak', replace: true });
  expect(failure.message).toContain('would be lost');
  expect(readTree(root)).toEqual(before);
});

test('a page that has not seen the last step changes nothing', async () => {
  const { call } = await startPackager(tempFolder(FILES), 'art');
  const seen = (await call('remove', { paths: ['a.txt'] })).result.work.step;
  await call('configure', { exclude: ['*.psd'], seen });
  for (const name of ['undo', 'configure'])
    expect((await call(name, { exclude: ['*.xcf'], seen })).failure.code).toBe('STALE');
  expect((await call('view')).result.work.exclude).toEqual(['*.psd']);
});

test('a project among its assets packs neither itself nor its output, and needs no build to be complete', async () => {
  const root = tempFolder({ ...FILES, key: KEY });
  const { call } = await startPackager(root, 'art');
  await call('keepSettings', {
    output: 'art/a.jpak',
    format: 'jpak',
    encrypt: true,
    partSize: 4096,
  });
  await call('saveProject', { path: 'art/a.json' });
  execFileSync(process.execPath, [BIN, 'pack', 'art/a.json', '--secret-file', 'key'], {
    cwd: root,
    stdio: 'pipe',
  });
  await using archive = await openStorage(join(root, 'art/a.jpak'), { secret: KEY });
  expect([archive.info.encrypted, archive.info.parts.length]).toEqual([true, 1]);
  expect(contentsOf(archive)).toEqual({ 'a.txt': 'a', 'b.txt': 'b' });
  expect(namesIn(await call('refresh'))).toEqual(['a.txt', 'b.txt']);
});

test('each secret of a configuration is asked for once', async () => {
  const layer = (name) => `<FilesSource Type="Storage" Path="${name}.jpak" Secret="${name}"/>`;
  const root = tempFolder({ ...FILES, 'a.xml': `<VFS>${layer('ONE')}${layer('TWO')}</VFS>` });
  await pack(join(root, 'art'), join(root, 'ONE.jpak'), { secret: KEY });
  await pack(join(root, 'art'), join(root, 'TWO.jpak'), { secret: OTHER_KEY });
  const { call } = await startPackager(root);
  const secrets = {};
  for (const [name, secret] of Object.entries({ ONE: KEY, TWO: OTHER_KEY })) {
    const { failure } = await call('open', { path: 'a.xml', secrets });
    expect(failure.message).toContain(`needs the secret “${name}”`);
    secrets[failure.path] = secret;
  }
  expect(namesIn(await call('open', { path: 'a.xml', secrets }))).toEqual(['a.txt', 'b.txt']);
});

test('a password that ends with a space gives a warning', async () => {
  const { call } = await startPackager(tempFolder(FILES), 'art');
  const { result } = await call('build', {
    ...PLAIN,
    output: 'a.jpak',
    encrypt: true,
    secret: 'open sesame ',
  });
  expect(result.warnings).toEqual([expect.stringContaining('--secret-file')]);
});

test('a stored size lapses when its file changes, even to the same size', async () => {
  const root = tempFolder(FILES);
  const { call } = await startPackager(root, 'art');
  await call('build', { ...PLAIN, output: 'a.jpak' });
  writeFileSync(join(root, 'art/a.txt'), 'x');
  const { files } = (await call('refresh')).result.listing;
  expect(files.map(([path, , , , stored]) => [path, stored])).toEqual([
    ['a.txt', undefined],
    ['b.txt', expect.any(Number)],
  ]);
});

test('a plugin that has only an importer serves the Packager and the command line alike', async () => {
  const plugin = `export default { importers: [{ id: 'twice', label: 'Twice', endings: ['.txt'],
    convert: ({ name, bytes }) => ({ [name + '.1']: bytes, [name + '.2']: bytes }) }] };`;
  const root = tempFolder({ ...FILES, 'twice.mjs': plugin });
  const { call } = await startPackager(root, 'art', '--plugin', './twice.mjs');
  await call('configure', { imports: [{ type: 'twice' }] });
  expect((await call('rename', { path: 'a.1', name: 'c.1' })).failure.message).toContain('under Import');
  expect(namesIn(await call('remove', { paths: ['b.1', 'b.2'] }))).toEqual(['a.1', 'a.2']);
  await call('saveProject', { path: 'a.json' });
  const env = { ...process.env, JADE_VFS_CACHE: tempFolder() };
  execFileSync(process.execPath, [BIN, 'pack', 'a.json', '-o', 'a.jpak', '--plugin', './twice.mjs'], {
    cwd: root,
    env,
    stdio: 'pipe',
  });
  expect(contentsOf(await opened(root, 'a.jpak'))).toEqual({ 'a.1': 'a', 'a.2': 'a' });
});
