import { MemorySource, Vfs, diff, openStorage } from '../../index.js';
import { collector, noise, packed, until } from '../support/trees.js';

const FILES = { 'hello.txt': 'hello', 'bye.txt': 'bye', 'locale/de/hello.txt': 'hallo' };
const GERMAN = { from: 'locale/de', top: true, name: 'German' };
const EINVAL = (message) =>
  expect.objectContaining({ code: 'EINVAL', message: expect.stringContaining(message) });

test.each([
  ['memory', async () => new MemorySource(FILES, { name: 'Game' })],
  ['an archive', async () => openStorage(await packed(new MemorySource(FILES)), { name: 'Game' })],
])('a folder of %s is laid over its own root, and taken off again', async (_, open) => {
  await using vfs = new Vfs();
  const game = vfs.mount(await open());
  const events = [];
  vfs.watch('', ({ path }) => events.push(path));
  vfs.mount(game, GERMAN);
  expect(['hello.txt', 'bye.txt'].map((path) => vfs.readFileSync(path, 'utf8'))).toEqual(['hallo', 'bye']);
  expect([vfs.source('german') === game, vfs.source('Game') === game, game.name]).toEqual([
    true,
    true,
    'Game',
  ]);
  await until(() => events.length > 0);
  expect(events).toEqual(['hello.txt']);
  vfs.unmount('German');
  expect(vfs.readFileSync('hello.txt', 'utf8')).toBe('hello');
});

test('each mount needs a name of its own', () => {
  const vfs = new Vfs();
  const game = vfs.mount(new MemorySource(FILES, { name: 'Game' }));
  expect(() => vfs.mount(game, { from: 'locale/de' })).toThrow(EINVAL('"name"'));
  expect(() => vfs.mount(game, { name: 'game' })).toThrow(EINVAL('its own name'));
  expect(() => vfs.mount(game, { name: '' })).toThrow(EINVAL('not empty'));
});

test('a patch with deltas and its base can both be mounted twice', async () => {
  const old = { ...FILES, 'locale/de/voice': noise(100_000) };
  const voice = Buffer.concat([old['locale/de/voice'], Buffer.from('mehr')]);
  const patch = collector();
  await diff(new MemorySource(old), new MemorySource({ ...old, 'locale/de/voice': voice }), patch, {
    delta: true,
  });
  await using vfs = new Vfs();
  const sources = [
    vfs.mount(await openStorage(patch.bytes)),
    vfs.mount(await openStorage(await packed(new MemorySource(old)))),
  ];
  vfs.mount(sources[1], GERMAN);
  vfs.mount(sources[0], { ...GERMAN, name: 'German patch' });
  expect(vfs.readFileSync('hello.txt', 'utf8')).toBe('hallo');
  for (const path of ['voice', 'locale/de/voice'])
    expect(Buffer.compare(vfs.readFileSync(path), voice)).toBe(0);
});
