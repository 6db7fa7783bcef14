// The data of games and mods: what is past a limit is refused, and the worst that is within it fits in a small heap.
import { Assets } from '../../engine/index.js';
import { MemorySource, Vfs, openProject, openSource, openStorage } from '../../index.js';
import { joined, u32, zipOf } from '../support/foreign-archives.js';
import { modsIn } from '../support/mods.js';
import { ROBOT, qubicleOf } from '../support/qubicle.js';
import { startHost } from '../support/range-host.js';
import { failureOf, tempFolder } from '../support/trees.js';
import { MIB, times } from './bombs.js';
import { outcomeIn } from './capped.js';

const outcomeOf = (files, body) => outcomeIn(files, body, { heapMib: 512, memoryMib: 900 });
const listOf = (item, count) => `[${`${item},`.repeat(count - 1)}${item}]`;
const past = (name) => ({ code: 'ERR_VFS_LIMIT', message: expect.stringContaining(`raise limits.${name}`) });

test.each([
  ['60 MB', 'dataSize', () => listOf('{}', 2e7)],
  ['10 million objects', 'dataObjects', () => listOf('{}', 1e7)],
  ['100,000 levels', 'configDepth', () => `${'{"a":'.repeat(1e5)}0${'}'.repeat(1e5)}`],
  ['2 million objects', 'done', () => listOf('{}', 2e6 - 2)],
  ['400,000 keys', 'done', () => `{${times(4e5, (at) => `"k${at}":{}`)}}`],
  ['30 MB of numbers and a mistake', 'ERR_VFS_CORRUPT', () => `${listOf('0', 15e6)}x`],
  ['250,000 values and a mistake', 'ERR_VFS_CORRUPT', () => `${listOf('0', 249_000)}x`],
])('merging a ZIP mod whose JSON has %s ends in %s', async (_, outcome, make) => {
  const files = { 'game/a.json': '{}', 'mods/a.zip': zipOf([{ name: 'a.json', data: make() }]) };
  const body = `
    const vfs = new jade.Vfs();
    vfs.mount(await jade.openMods('mods'));
    vfs.mount(new jade.HardDiskSource('game'));
    await vfs.readMerged('a.json');`;
  expect(await outcomeOf(files, body)).toBe(outcome);
});

test.each([
  ['dataSize', 18],
  ['dataObjects', 4],
])('%s counts all the layers that are merged, and the caller moves it', async (name, needed) => {
  const vfs = new Vfs();
  vfs.mount(new MemorySource({ 'a.json': '{"a":[1]}' }, { name: 'Mod' }));
  vfs.mount(new MemorySource({ 'a.json': '{"b":[2]}' }));
  const merge = (value) => vfs.readMerged('a.json', { limits: { [name]: value } });
  expect(await merge(needed)).toEqual({ a: [1], b: [2] });
  expect(await failureOf(() => merge(needed - 1))).toMatchObject({ ...past(name), source: 'Mod' });
});

test('brackets inside strings count for nothing', async () => {
  const text = `\\"${'[{'.repeat(300)}\\`;
  const source = new MemorySource({ 'a.json': JSON.stringify([text, text]) });
  expect(await source.readMerged('a.json', { limits: { dataObjects: 1 } })).toEqual([text, text]);
});

/** Every other voxel is filled, so all their sides show. */
function chequers(side) {
  const voxels = Uint16Array.from({ length: side ** 3 }, (_, at) => at % 2);
  return joined(
    'JVOX',
    Buffer.of(1, 0, 6, 0),
    u32(side, side, side, 0, 0, 0),
    Buffer.from(voxels.buffer),
    'p.json',
  );
}
const meshOf = (numbers) => `return { indices = {}, vertices = {${'0,'.repeat(numbers)}} }`;

test.each([
  ['a.json', '60 MB', 'dataSize', () => listOf('{}', 2e7)],
  ['a.json', '100,000 open brackets', 'configDepth', () => '['.repeat(1e5)],
  ['a.ini', '10 million lines', 'configValues', () => 'a\n'.repeat(1e7)],
  ['a.ini', 'a million sections in one', 'configDepth', () => `[${'a.'.repeat(1e6)}a]`],
  ['a.ini', 'a million spaces in a key', 'done', () => `a${' '.repeat(1e6)}b = 1\n[c]`],
  ['a.mesh.lua', '15 million numbers', 'dataObjects', () => meshOf(15e6)],
  ['a.mesh.lua', '999,000 numbers', 'done', () => meshOf(999_000)],
  ['a.voxels', '24 million faces', 'dataObjects', () => chequers(201)],
  ['a.voxels', '1.8 million faces', 'done', () => chequers(85)],
])('the asset %s with %s ends in %s', async (name, _, outcome, make) => {
  const body = `await new (entry('engine').Assets)(new jade.HardDiskSource('.'), { hotReload: false }).load('${name}');`;
  expect(await outcomeOf({ [name]: make(), 'p.json': '{"colors":["#ffffff"]}' }, body)).toBe(outcome);
});

test('a game moves the limits of its assets', async () => {
  const source = new MemorySource({ 'a.json': '[1]' });
  const load = (dataSize) => new Assets(source, { hotReload: false, limits: { dataSize } }).load('a.json');
  expect((await load(3)).value).toEqual([1]);
  expect(await failureOf(() => load(2))).toMatchObject(past('dataSize'));
});

const misspelt = (count) =>
  JSON.stringify(Object.fromEntries(times(count, (at) => [`versio${String.fromCharCode(0x4e00 + at)}`, 0])));
const OPEN_MODS = `await jade.openMods('.', { manifest: 'mod.json', strict: true, onWarning() {} });`;

test.each([
  ['a load order of 10 MB', 'loadOrderSize', () => ({ 'load-order.txt': 'a\n'.repeat(5e6) })],
  ['a load order of 500,000 lines', 'done', () => ({ 'load-order.txt': 'a\n'.repeat(5e5) })],
  ['a load order of one long line', 'done', () => ({ 'a/x': '', 'load-order.txt': ' #-"'.repeat(250_000) })],
  ['a manifest of 1 MB', 'manifestSize', () => ({ 'a/mod.json': listOf('0', 5e5) })],
  ['a manifest of 100,000 open brackets', 'configDepth', () => ({ 'a/mod.json': '['.repeat(1e5) })],
  ['a manifest with 15,000 misspelt keys', 'done', () => ({ 'a/mod.json': misspelt(15_000) })],
])('%s ends in %s', async (_, outcome, make) => {
  expect(await outcomeOf(make(), OPEN_MODS)).toBe(outcome);
});

test('a flood of mistakes gives a bounded number of warnings', async () => {
  const order = times(1000, (at) => `gone${at}`).join('\n');
  const files = { 'a/mod.json': misspelt(3000), 'load-order.txt': order };
  const { warnings } = await modsIn(files, { manifest: 'mod.json' });
  expect(warnings).toHaveLength(20 + 100 + 1);
  expect(warnings.at(-1)).toContain('900 more lines');
});

test('a load order that the next start would refuse is not saved', async () => {
  const { mods } = await modsIn({ 'a-long-name/x': '' }, { limits: { loadOrderSize: 5 } });
  expect(await failureOf(() => mods.saveOrder())).toMatchObject(past('loadOrderSize'));
  await mods.rescan();
});

const project = (fields) => JSON.stringify({ version: 1, ...fields });
const twice = (path) => `<VFS>${`<FilesSource Type="Project" Path="${path}"/>`.repeat(2)}</VFS>`;
const chain = (count, linkOf) =>
  Object.assign({ '0.json': project({}) }, ...times(count, (at) => linkOf(at + 1, `${at}.json`)));
const doubling = (at, last) => ({ [`${at}.json`]: project({ inputs: [last, last] }) });

test.each([
  ['each name the last twice', 17, 'nestedProjects', doubling],
  [
    'do so through a configuration',
    17,
    'nestedProjects',
    (at, last) => ({ [`${at}.json`]: project({ inputs: [`${at}.xml`] }), [`${at}.xml`]: twice(last) }),
  ],
  ['each name the last once', 128, 'done', (at, last) => ({ [`${at}.json`]: project({ inputs: [last] }) })],
])('projects that %s, %i deep, end in %s', async (_, count, outcome, linkOf) => {
  const files = { ...chain(count, linkOf), '0.json': project({ inputs: ['art'] }), 'art/a/b.txt': '' };
  const body = `(await jade.openSource('${count}.json')).getFiles('', { recurse: true });`;
  expect(await outcomeOf(files, body)).toBe(outcome);
});

test('a project file of 2 million values ends in configValues', async () => {
  expect(await outcomeOf({ 'a.json': listOf('0', 2e6) }, `await jade.openProject('a.json');`)).toBe(
    'configValues',
  );
});

test('the caller moves the limit on nested projects', async () => {
  const path = `${tempFolder(chain(2, doubling))}/2.json`;
  await (await openSource(path, { limits: { nestedProjects: 6 } })).close();
  expect(await failureOf(() => openSource(path, { limits: { nestedProjects: 5 } }))).toMatchObject(
    past('nestedProjects'),
  );
});

test.each([
  ['importSize', 10],
  ['heldSize', 10],
])('importers are held to %s', async (name, needed) => {
  const folder = tempFolder({ 'a.raw': '0123456789', 'b.raw': '0123456789' });
  const convert = ({ name, bytes }) => ({ [`${name}.done`]: bytes });
  const plugins = [{ importers: [{ id: 'copy', label: 'Copy', endings: ['.raw'], convert }] }];
  const open = (value) =>
    openProject({ version: 1, inputs: [folder], imports: ['copy'] }, { plugins, limits: { [name]: value } });
  const { source } = await open(needed);
  expect(source.getFiles()).toEqual(['a.done', 'b.done']);
  await source.close();
  expect(await failureOf(() => open(needed - 1))).toMatchObject(past(name));
});

test('a Qubicle file of a million matrices is refused', async () => {
  const model = qubicleOf(ROBOT);
  model.writeUInt32LE(1e6, 20);
  const open = () =>
    openProject({ version: 1, inputs: [tempFolder({ 'a.qb': model })], imports: ['qubicle'] });
  expect(await failureOf(open)).toMatchObject({
    code: 'ERR_VFS_LIMIT',
    message: expect.stringContaining('matrices'),
  });
});

test('a host without ranges that declares 3 GiB is refused before it sends them', async () => {
  const host = await startHost({ 'a.jpak': Buffer.alloc(1000) });
  host.bend = (serve) =>
    serve({ range: '', headers: { 'Content-Length': 3072 * MIB }, cutAfter: 1000, hang: true });
  expect((await failureOf(() => openStorage(host.url()))).code).toBe('ERR_VFS_LIMIT');
  expect(host.requests).toHaveLength(1);
});

(process.platform === 'linux' ? test : test.skip).each([
  ['first', ''],
  ['second', `await (await jade.openMods('.')).close();`],
])('the %s openMods with no descriptors left fails with a VfsError', async (_, before) => {
  const body = `${before}
    require('node:child_process').execFileSync('prlimit', ['--nofile=64', '--pid', String(process.pid)]);
    const taken = [];
    try { for (;;) taken.push(fs.openSync('a/x')); } catch {}
    const { name, code } = await jade.openMods('.').catch((error) => error);
    taken.forEach((descriptor) => fs.closeSync(descriptor));
    throw { code: name + ' ' + code };`;
  expect(await outcomeOf({ 'a/x': '' }, body)).toBe('VfsError EMFILE');
});
