import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fengari from 'fengari';
import { Assets, connectToPackager, installRequire } from '../../engine/index.js';
import { MemorySource, Vfs, openSource } from '../../index.js';
import { describeInBrowser } from '../support/browser.js';
import { failureOf, tempFolder, until } from '../support/trees.js';
import { startPackager, usePackagerPage } from './running-packager.js';

const GAME = {
  'game.xml':
    '<VFS><FilesSource Type="Mods" Path="mods"/><FilesSource Type="HardDisk" Name="Base" Path="base"/></VFS>',
  'mods/dark/sky.txt': 'night',
  'base/sky.txt': 'day',
  'base/ui/hero.txt': 'hero',
  'base/cut.txt': 'never read',
  'base/later.txt': 'level 2',
};

const addressOf = async ({ url, call }) => new URL((await call('setup')).result.livePath, url).href;

async function connected(packager, source = new MemorySource({ 'a.txt': 'a' })) {
  const onError = jest.fn();
  const disconnect = await connectToPackager(source, await addressOf(packager), { onError });
  const run = async () => (await packager.call('live')).result.run;
  return { source, onError, disconnect, run };
}

describeInBrowser('the Live view', () => {
  const visit = usePackagerPage();

  test('it shows a game in Node, steers it, and takes its order and its unread files into the project', async () => {
    const root = tempFolder(GAME);
    const { page, user } = await visit(root, 'game.xml');
    const listed = (name) => page.getByRole('list', { name, exact: true }).getByRole('listitem');
    const show = (name) => page.getByRole('group', { name: 'Lists' }).getByRole('button', { name }).click();
    await user.tab('Live');
    const [, address] = (await page.getByLabel('Setting').locator('pre').innerText()).split('=');
    await using vfs = await openSource(join(root, 'game.xml'));
    await connectToPackager(vfs, address);

    const assets = new Assets(vfs, { hotReload: false });
    await Promise.all([assets.load('ui/hero.txt'), assets.load('ui/hero.txt')]);
    vfs.readFileSync('sky.txt');
    await failureOf(() => vfs.readFile('ui/hreo.txt'));
    await listed('Reads')
      .filter({ hasText: /sky.txt.*dark.*5 B/ })
      .waitFor();
    await page.getByRole('img', { name: 'Timeline' }).getByText('Base').waitFor();
    await show('Slowest');
    await listed('Slowest reads').nth(1).waitFor();
    await show('Missing');
    await listed('Missing files')
      .filter({ hasText: /hreo.txt.*Did you mean ui\/hero.txt/ })
      .waitFor();
    await show('Assets');
    await listed('Assets')
      .filter({ hasText: /hero.txt.*2 handles/ })
      .waitFor();

    await user.press('Use this order');
    await show('Never read');
    await user.press('Leave them out…');
    await user.dialog('Leave out').getByLabel('later.txt').uncheck();
    await user.press('Leave out');
    await page.getByText('Left out “cut.txt”').waitFor();
    await user.press('Save project');
    await user.answer('Save project', 'game');
    await page.getByText('Saved game.json').waitFor();
    expect(JSON.parse(readFileSync(join(root, 'game.json'), 'utf8'))).toMatchObject({
      order: ['ui/hero.txt', 'sky.txt'],
      edits: [{ delete: 'cut.txt' }],
    });

    await page.getByRole('checkbox', { name: 'dark' }).click();
    await until(() => vfs.readFileSync('sky.txt', 'utf8') === 'day');
    await page.getByRole('checkbox', { name: 'Base' }).click();
    await until(() => !vfs.exists('sky.txt'));
    await page.getByRole('checkbox', { name: 'Base', checked: false }).waitFor();
    await user.press('Hold reads');
    await page.getByText('reads are held').waitFor();
    // Orders travel together, so once the layer is back, reads are held.
    await page.getByRole('checkbox', { name: 'Base' }).click();
    await until(() => vfs.exists('sky.txt'));
    const done = [];
    const reads = ['sky.txt', 'later.txt'].map((path) => vfs.readFile(path).then(() => done.push(path)));
    await page.getByText('2 reads held').waitFor();
    await user.press('Step');
    await reads[0];
    await page.getByText('1 read held').waitFor();
    expect(done).toEqual(['sky.txt']);
    await user.press('Resume');
    await reads[1];
  });

  test('it goes on after a poll that fails, and links an asset that is named by a defined path', async () => {
    const root = tempFolder(GAME);
    const { packager, page, user } = await visit(root, 'base');
    await using vfs = await openSource(join(root, 'base'));
    vfs.definePath('Ui', 'ui');
    await connected(packager, vfs);
    await user.tab('Live');
    await page.getByText('Running', { exact: true }).waitFor();
    await page.route('**/call/live', (route) => route.abort());
    await page.getByText('Not running').waitFor();
    await page.unroute('**/call/live');
    await page.getByText('Running', { exact: true }).waitFor();
    await new Assets(vfs, { hotReload: false }).load('Ui:hero.txt');
    await page.getByRole('group', { name: 'Lists' }).getByRole('button', { name: 'Assets' }).click();
    await user.press('ui/hero.txt');
    await user.expectNames(['hero.txt']);
  });
});

test('a game goes on as it was when the Packager stops', async () => {
  const root = tempFolder(GAME);
  const packager = await startPackager(root);
  await packager.call('live', { hold: true });
  await using vfs = await openSource(join(root, 'game.xml'));
  const { run, onError } = await connected(packager, vfs);
  const held = vfs.readFile('sky.txt', 'utf8');
  await packager.call('live', {
    layer: [(await run()).layers.find(({ name }) => name === 'dark').id, false],
  });
  await until(() => vfs.readFileSync('sky.txt', 'utf8') === 'day');
  await packager.stop();
  expect(await held).toBe('night');
  expect(onError.mock.calls).toEqual([
    [expect.objectContaining({ message: expect.stringContaining('goes on') })],
  ]);
});

test('reads past the limit are counted, and their files are still known', async () => {
  const packager = await startPackager(tempFolder());
  const { source, disconnect } = await connected(packager, new MemorySource({ a: '1', last: '' }));
  for (let number = 0; number < 30_000; number++) source.readFileSync('a');
  source.readFileSync('last');
  await disconnect();
  const { run, files } = (await packager.call('live')).result;
  expect([run.reads.length, run.dropped, files]).toEqual([5000, 25_001, 2]);
});

test('of two games the later is shown, and only it obeys', async () => {
  const packager = await startPackager(tempFolder());
  const first = await connected(packager);
  const second = await connected(packager, new MemorySource({}, { name: 'Second' }));
  await packager.call('live', { hold: true });
  await first.source.readFile('a.txt');
  await first.disconnect();
  expect((await packager.call('live')).result).toMatchObject({
    files: 1,
    run: { name: 'Second', reads: [] },
  });
  await second.disconnect();
});

test('without an address nothing is connected, and text that is no address is refused', async () => {
  const source = new MemorySource({});
  await connectToPackager(source, undefined);
  await expect(connectToPackager(source, 'yes')).rejects.toThrow('not an address from the Live view');
  const { disconnect } = await connected(await startPackager(tempFolder()), source);
  await disconnect();
});

test('every kind of async read is held, also by a method that was taken before connecting', async () => {
  const packager = await startPackager(tempFolder());
  const source = new MemorySource({ a: '1', b: '2', c: '3', d: '4' });
  const readFile = source.readFile.bind(source);
  const { run, disconnect } = await connected(packager, source);
  await packager.call('live', { hold: true });
  // The game learns of the order with its next report.
  const probes = [];
  await until(async () => probes.push(source.preload('d')) && (await run()).waitingCount > 0);
  const reads = [readFile('a'), source.open('b').read(), source.readFiles('c').next()];
  await until(async () => (await run()).waiting.includes('c'));
  expect((await run()).waiting.filter((path) => path !== 'd')).toEqual(['a', 'b', 'c']);
  expect(source.readFileSync('a', 'utf8')).toBe('1');
  await disconnect();
  await Promise.all([...probes, ...reads]);
  expect(await readFile('a', 'utf8')).toBe('1');
});

test('what a game misses just before it closes its source is reported', async () => {
  const { source, run } = await connected(await startPackager(tempFolder()));
  expect(() => source.readFileSync('b.txt')).toThrow('no such file');
  expect(() => source.open('c.txt')).toThrow('no such file');
  await source.close();
  expect((await run()).missing.map(({ path }) => path)).toEqual(['b.txt', 'c.txt']);
});

test("a game's address takes reports from this machine, and opens nothing else", async () => {
  const packager = await startPackager(tempFolder(GAME), 'base');
  const address = await addressOf(packager);
  const statusOf = async (url, body = '{}', headers = {}) =>
    (await fetch(url, { method: 'POST', body, headers })).status;
  expect(await statusOf(address.replace(/live$/, 'call/view'))).toBe(403);
  expect(await statusOf(address.replace(/\w+\/live$/, `${'0'.repeat(32)}/live`))).toBe(403);
  expect(await statusOf(address, '{}', { Origin: 'http://other.test' })).toBe(403);
  for (const body of ['{}', 'null', '[', '{ "game": "", "reads": [1] }'])
    expect(await statusOf(address, body)).toBe(400);
});

test('a preload is held as one read, and what it or a reload misses is reported', async () => {
  const packager = await startPackager(tempFolder());
  const vfs = new Vfs();
  vfs
    .mount(new MemorySource({ 'art/a.txt': 'a' }, { name: 'Art', writable: false }))
    .definePath('Art', 'art');
  const { run, disconnect } = await connected(packager, vfs);
  const missing = async () => (await run()).missing.map(({ path }) => path).join();
  await new Assets(vfs, { onError() {} }).load('Art:a.txt');
  await packager.call('live', { layer: [(await run()).layers[0].id, false], hold: true });
  await until(async () => (await run()).waitingCount === 1);
  const failure = failureOf(() => vfs.preload('b.txt'));
  await until(async () => (await run()).waiting.includes('b.txt'));
  await packager.call('live', { hold: false });
  expect((await failure).code).toBe('ENOENT');
  await until(async () => /a\.txt/.test(await missing()) && /b\.txt/.test(await missing()));
  await disconnect();
  await vfs.close();
});

test('a mistyped `require` is missed, and clearing empties the list while the game runs', async () => {
  const packager = await startPackager(tempFolder());
  const { source, run, disconnect } = await connected(packager, new MemorySource({ 'rules.lua': '' }));
  const state = fengari.lauxlib.luaL_newstate();
  fengari.lualib.luaL_openlibs(state);
  installRequire(state, source, { fengari });
  const play = () =>
    fengari.lauxlib.luaL_dostring(state, fengari.to_luastring('require "rules" require "ruels"'));
  play();
  await until(async () => (await run()).missing.length > 0);
  expect((await packager.call('live', { clear: true })).result.run.missing).toEqual([]);
  play();
  await disconnect();
  expect((await run()).missing).toEqual([{ path: 'ruels.lua', times: 1, nearest: 'rules.lua' }]);
});

test('mods are listed as in Layers, each with the reason why it is left out', async () => {
  const mod = (id, version) => JSON.stringify({ id, version });
  const root = tempFolder({
    'game.xml': '<VFS><FilesSource Type="Mods" Path="mods" Manifest="mod.json"/></VFS>',
    'mods/dark-1/mod.json': mod('dark', '1.0.0'),
    'mods/dark-2/mod.json': mod('dark', '2.0.0'),
    'mods/snow/mod.json': mod('snow', '1.0.0'),
  });
  const packager = await startPackager(root, 'game.xml');
  await using vfs = await openSource(join(root, 'game.xml'), { onWarning() {} });
  const { run } = await connected(packager, vfs);
  const { reason } = vfs.sources[0].mods.find(({ name }) => name === 'dark-1');
  const expected = [['mods'], ['snow'], ['dark-2'], ['dark-1', reason.message]];
  const { layers } = (await packager.call('layers')).result;
  expect(reason.code).toBe('superseded');
  expect(layers.map(({ name, whyLeftOut = [] }) => [name, whyLeftOut].flat())).toEqual(expected);
  expect((await run()).layers.map(({ name, fixed = [] }) => [name, fixed].flat())).toEqual(expected);
});
