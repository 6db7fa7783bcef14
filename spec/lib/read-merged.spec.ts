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

test.each([
  ['comments', '// Mine: "[\n{ "a": /* } */ "//x" } // end', { a: '//x' }],
  ['trailing commas', '{ "a": [1, 2, /* more */ ], "b": ",]", }', { a: [1, 2], b: ',]' }],
  ['single quotes and bare keys', `{ a: 'It\\'s "so"', größe : true }`, { a: 'It\'s "so"', größe: true }],
  ['text over lines', '{ "a": "one\r\n\ttwo", "b": 1 }', { a: 'one\n\ttwo', b: 1 }],
  ['a path of Windows', '{ "a": "C:\\mods\\units", "b": "\\u00e9\\\\" }', { a: 'C:\\mods\\units', b: 'é\\' }],
  ['numbers as in code', '[.5, +1, -0x10, 2., 1e3, -Infinity]', [0.5, 1, -16, 2, 1000, -Infinity]],
  ['spaces from a word processor', '{\u00a0"a":\u00a01}', { a: 1 }],
])('JSON with %s is read', async (_form, text, value) => {
  expect(await merged('{}', text)).toEqual(value);
});

test.each(['{ "a": "one\ntwo",\n"b": yes }', '/* one\ntwo */ {\n"a": 1 2 }', '{\n\n/* open'])(
  'a real mistake in %j keeps its line',
  (text) => expect(merged(text)).rejects.toThrow('line 3'),
);

describe('with arraysBy', () => {
  const byId = (...values) =>
    layered(...values.reverse().map((value) => layer(JSON.stringify(value)))).readMerged('data/items.json', {
      arraysBy: 'id',
    });

  test('items merge by their key at any depth, and new ones follow', async () => {
    const base = [
      { id: 'axe', cost: 1, drops: [{ id: 1, n: 1 }] },
      { id: 'bow', cost: 2 },
    ];
    const one = [
      { id: 'cap', old: null },
      { id: 'axe', cost: null, drops: [{ id: 1, n: 2 }, { id: '1' }] },
    ];
    expect(await byId(base, one, [], [{ id: 'cap', cost: 3 }])).toEqual([
      { id: 'axe', drops: [{ id: 1, n: 2 }, { id: '1' }] },
      { id: 'bow', cost: 2 },
      { id: 'cap', cost: 3 },
    ]);
  });

  test('any other list still replaces', async () => {
    const lists = await byId({ a: [1], b: [{ id: 1 }], c: [1] }, { a: [2], b: [{ id: 2 }, {}], c: [] });
    expect(lists).toEqual({ a: [2], b: [{ id: 2 }, {}], c: [] });
  });
});

test('with onError, a layer that is bad or too large is reported and passed over, unless it is the last', async () => {
  const errors = [];
  const options = { onError: ({ code, source }) => errors.push([code, source]), limits: { dataSize: 50 } };
  const layers = [
    layer('{"b":2}'),
    layer(' '.repeat(60), 'Huge'),
    layer('{"a":1,"n":null}'),
    layer('{', 'Cut'),
  ];
  expect([await layered(...layers).readMerged('data/items.json', options), errors]).toEqual([
    { a: 1, n: null, b: 2 },
    [
      ['ERR_VFS_LIMIT', 'Huge'],
      ['ERR_VFS_CORRUPT', 'Cut'],
    ],
  ]);
  await expect(layer('{').readMerged('data/items.json', options)).rejects.toThrow('not valid JSON');
});
