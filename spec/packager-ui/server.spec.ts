import { chmodSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { diff, openProject, openStorage, pack } from '../../index.js';
import { KEY, OTHER_KEY, contentsOf, tempFolder, until } from '../support/trees.js';
import { launch, namesIn, startPackager } from './running-packager.js';

const FILES = { 'art/a.txt': 'a'.repeat(500), 'art/ui/b.txt': 'b', 'more/a.txt': 'other' };

const statusOf = (url, headers = {}, method = 'GET') =>
  new Promise((resolve, reject) => {
    request(url, { headers, method }, (response) => resolve(response.resume().statusCode))
      .on('error', reject)
      .end();
  });

async function archived(path, options = {}) {
  const archive = await openStorage(readFileSync(path), options);
  return contentsOf(archive);
}

test('every route needs the token, and refuses a foreign Host or Origin', async () => {
  const { url } = await startPackager(tempFolder(FILES), 'art');
  const { origin, hostname, port } = new URL(url);
  expect(hostname).toBe('127.0.0.1');
  expect(await statusOf(url, { Origin: origin })).toBe(200);
  expect(await statusOf(`${url}file?path=a.txt`, { Host: `localhost:${port}` })).toBe(200);
  for (const [method, route] of [
    ['GET', ''],
    ['GET', 'page.js'],
    ['GET', 'file?path=a.txt'],
    ['POST', 'call/view'],
    ['PUT', 'drop'],
  ]) {
    expect(await statusOf(`${origin}/${route}`, {}, method)).toBe(403);
    expect(await statusOf(`${origin}/${'0'.repeat(32)}/${route}`, {}, method)).toBe(403);
    expect(await statusOf(url + route, { Host: `other.test:${port}` }, method)).toBe(403);
    expect(await statusOf(url + route, { Origin: 'http://other.test' }, method)).toBe(403);
    expect(await statusOf(url + route, { Origin: 'null' }, method)).toBe(403);
  }
});

(process.platform === 'linux' ? test : test.skip)(
  'the browser is started with an address that works once, and not with the token',
  async () => {
    const programs = tempFolder({ 'xdg-open': '#!/bin/sh\necho "$1" > "$0.log"\n' });
    const log = join(programs, 'xdg-open.log');
    chmodSync(join(programs, 'xdg-open'), 0o755);
    const { url } = await launch(tempFolder(FILES), ['art'], { PATH: programs });
    await until(() => existsSync(log) && readFileSync(log, 'utf8').endsWith('\n'));
    const given = readFileSync(log, 'utf8').trim();
    expect(given).not.toContain(new URL(url).pathname.slice(1, -1));
    expect(await statusOf(given, { Host: 'other.test' })).toBe(403);
    expect(await fetch(given)).toMatchObject({ status: 200, url });
    expect(await statusOf(given)).toBe(403);
  },
);

test('a port that is taken is explained', async () => {
  const { url } = await startPackager(tempFolder());
  const second = await startPackager(tempFolder(), '--port', new URL(url).port);
  expect(await second.stop()).toContain('Choose another with --port');
});

test('previews and drops stay inside their folders', async () => {
  const root = tempFolder(FILES);
  const { url, call } = await startPackager(root, 'art');
  const { folder } = (await call('beginDrop')).result;
  const drop = (query) => statusOf(`${url}drop?${new URLSearchParams(query)}`, {}, 'PUT');
  expect(await statusOf(`${url}file?path=../more/a.txt`)).toBe(404);
  expect(await drop({ folder, path: 'in.txt' })).toBe(204);
  expect(await drop({ folder, path: '../out.txt' })).toBe(400);
  expect(await drop({ folder, path: '../out/' })).toBe(400);
  expect(await drop({ folder: root, path: 'out.txt' })).toBe(404);
});

test('a source that is not there stops the command with its name', async () => {
  const packager = await startPackager(tempFolder(), 'nowhere');
  expect(packager.url).toBeUndefined();
  expect(await packager.stop()).toContain('nowhere');
});

test('nothing is replaced without asking, and a refused edit changes nothing', async () => {
  const root = tempFolder({ ...FILES, 'taken.jpak': 'mine', ui: 'a file' });
  const { call } = await startPackager(root, 'art');
  const codeOf = async (name, body) => (await call(name, body)).failure?.code;
  const add = { paths: [join(root, 'more/a.txt')], into: '' };
  const build = { output: 'taken.jpak', format: 'jpak', encrypt: false };
  expect(await codeOf('add', add)).toBe('REPLACES');
  expect(await codeOf('build', build)).toBe('REPLACES');
  expect(await codeOf('add', { paths: [join(root, 'ui')], into: '', replace: true })).toBe('EEXIST');
  expect(await codeOf('move', { paths: ['ui'], into: 'ui' })).toBe('EINVAL');
  expect(await codeOf('rename', { path: 'ui', name: '../x' })).toBe('EINVAL');
  expect(
    await codeOf('patch', { older: join(root, 'taken.jpak'), output: 'taken.jpak', replace: true }),
  ).toBe('EINVAL');
  expect((await call('view')).result.work).toMatchObject({ unsaved: false });
  await call('add', { ...add, replace: true });
  await call('build', { ...build, replace: true });
  expect(await archived(join(root, 'taken.jpak'))).toEqual({ 'a.txt': 'other', 'ui/b.txt': 'b' });
});

test('a build holds what is on disk now, and asks about an added file that has gone', async () => {
  const root = tempFolder(FILES);
  const { call } = await startPackager(root, 'art');
  await call('add', { paths: [join(root, 'more')], into: '' });
  writeFileSync(join(root, 'art/ui/b.txt'), 'repainted');
  rmSync(join(root, 'more'), { recursive: true });
  const build = { output: 'out.jpak', format: 'jpak', encrypt: false };
  expect((await call('build', build)).failure.message).toMatch(/will lack what is missing.*more/);
  await call('build', { ...build, replace: true });
  expect((await archived(join(root, 'out.jpak')))['ui/b.txt']).toBe('repainted');
});

test('an archive that is saved over keeps its chains, and can get a new password', async () => {
  const root = tempFolder(FILES);
  const output = join(root, 'a.jpak');
  const chains = { filters: [{ type: 'deflate', level: 9 }], rules: [{ pattern: 'b.txt', filters: [] }] };
  await pack(join(root, 'art'), output, { ...chains, secret: KEY });
  const { call } = await startPackager(root, 'a.jpak');
  expect((await call('setup')).result.locked).toBe(output);
  await call('open', { path: output, secrets: { [output]: KEY } });
  await call('rename', { path: 'ui', name: 'hud' });
  await call('saveProject', { path: 'a.json' });
  const project = readFileSync(join(root, 'a.json'), 'utf8');
  expect(project).not.toContain(KEY.slice(4));
  expect(JSON.parse(project)).toMatchObject({ inputs: ['a.jpak'], encrypt: true });
  expect(JSON.parse(project).output).toBeUndefined();

  const build = { output, format: 'jpak', encrypt: true };
  expect((await call('build', build)).result.reused).toBe(2);
  expect((await call('build', { ...build, secret: OTHER_KEY, replace: true })).result.reused).toBe(0);
  expect(Object.keys(await archived(output, { secret: OTHER_KEY }))).toEqual(['a.txt', 'hud/b.txt']);
  expect(namesIn(await call('view'))).toEqual(['a.txt', 'hud/b.txt']);
});

test('a ZIP shows its own compression, and is saved as a ZIP', async () => {
  const root = tempFolder(FILES);
  await pack(join(root, 'art'), join(root, 'a.zip'), { format: 'zip' });
  const { call } = await startPackager(root, 'a.zip');
  const { work, listing } = (await call('remove', { paths: ['ui'] })).result;
  expect(listing.files).toEqual([['a.txt', 500, -1, 'a.zip', expect.any(Number), 'deflate', '']]);
  await call('build', work.settings);
  const saved = await openStorage(readFileSync(join(root, 'a.zip')));
  expect([saved.info.format, saved.getFiles('', { recurse: true })]).toEqual(['zip', ['a.txt']]);
});

test('a patch can be looked at, but not changed', async () => {
  const root = tempFolder(FILES);
  await diff(join(root, 'art'), join(root, 'more'), join(root, 'patch.jpak'));
  const { call } = await startPackager(root, 'patch.jpak');
  const view = await call('view');
  expect(namesIn(view)).toEqual(['a.txt']);
  expect(view.result.work.notices).toEqual(['The patch deletes “ui”.']);
  expect((await call('remove', { paths: ['a.txt'] })).failure.code).toBe('EROFS');
  expect((await call('build', view.result.work.settings)).failure.code).toBe('EROFS');
});

test('Ctrl-C puts unsaved work in a project file', async () => {
  const packager = await startPackager(tempFolder(FILES), 'art');
  await packager.call('remove', { paths: ['a.txt'] });
  const [, rescued] = /unsaved work is in (.*?\.json)/.exec(await packager.stop());
  const { source } = await openProject(rescued);
  expect(contentsOf(source)).toEqual({ 'ui/b.txt': 'b' });
  await source.close();
});
