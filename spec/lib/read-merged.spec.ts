import { MemorySource } from '../../index.js';
import { layered, patchOf } from '../support/sources.js';

const layer = (text, name) => new MemorySource({ 'data/items.json': text }, { name });
const merged = (...texts) =>
  layered(...texts.reverse().map((text) => layer(text))).readMerged('Data/ITEMS.json');

test('two mods each change one field', async () => {
  expect(
    await merged(
      '{ "sword": { "cost": 5, "tags": [1, 2], "owner": null }, "axe": {} }',
      '\ufeff{ "sword": { "cost": 7 } }',
      Buffer.from('\ufeff{ "sword": { "tags": [3] }, "axe": null, "bow": { "a": 1, "b": null } }', 'utf16le'),
    ),
  ).toEqual({ sword: { cost: 7, tags: [3], owner: null }, bow: { a: 1 } });
});

test('what is no object replaces all below it', async () => {
  expect([
    await merged('{"a":1}', '[1]'),
    await merged('[1]', '{"a":1}'),
    await merged('{}', 'null'),
  ]).toEqual([[1], { a: 1 }, null]);
});

test('__proto__ and constructor stay data', async () => {
  const text = '{"__proto__":{"polluted":1},"constructor":{"prototype":{"polluted":1}}}';
  const result = await merged('{}', text, text);
  expect([JSON.stringify(result), result.polluted, {}.polluted]).toEqual([text, undefined, undefined]);
});

test('a deletion mark ends it', async () => {
  const vfs = layered(await patchOf({ 'data/items.json': '' }, {}), layer('{ "base": 1 }'));
  await expect(vfs.readMerged('data/items.json')).rejects.toMatchObject({ code: 'ENOENT' });
  vfs.mount(layer('{ "mod": 1 }'), { top: true });
  expect(await vfs.readMerged('data/items.json')).toEqual({ mod: 1 });
});

test('it follows defined paths and mount points, and is traced', async () => {
  const vfs = layered(
    [new MemorySource({ 'items.json': '{"b":2}' }), { at: 'data' }],
    layered(layer('{"a":1}')),
  );
  vfs.definePath('Data', 'data');
  const reads = [];
  vfs.onRead(({ path }) => reads.push(path));
  expect([await vfs.readMerged('Data:items.json'), reads]).toEqual([
    { a: 1, b: 2 },
    Array(2).fill('data/items.json'),
  ]);
});

test('bad JSON names its layer and line', async () => {
  const vfs = layered(layer('{}'), layer('{\n"a": 1\n"b": 2}', 'Sloppy'), layer('{}'));
  await expect(vfs.readMerged('data/items.json')).rejects.toMatchObject({
    code: 'ERR_VFS_CORRUPT',
    source: 'Sloppy',
    message: expect.stringMatching(/from "Sloppy": it is not valid JSON.*line 3/),
  });
});
