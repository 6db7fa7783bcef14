import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MemorySource, diff, openStorage, pack } from '../../../index.js';
import { expectGame } from '../../support/releases.js';
import { KEY, noise, tempFolder } from '../../support/trees.js';

const partSize = 20_000;
const TOKEN = 'token=SECRET-MARKER';
const art = Object.fromEntries(
  Array.from({ length: 30 }, (_, at) => [`${at + 10}.png`, noise(3000, at + 1)]),
);
let folder, head;

beforeEach(() => (head = join((folder = tempFolder()), 'game.jpak')));

async function publish(files, options?) {
  const all = { ...art };
  for (const name in files) all[name] = Buffer.from(files[name]);
  const result = await pack(new MemorySource(all), head, { partSize, update: true, filters: [], ...options });
  const source = await openStorage(head, { secret: options?.secret });
  if (!options?.exclude) await expectGame(source, all);
  await source.close();
  return result;
}
const leaks = (names = readdirSync(folder)) =>
  names.filter((name) => readFileSync(join(folder, name)).includes(TOKEN));

test.each([
  ['removed', {}, {}],
  ['excluded', { '20-notes.png': TOKEN }, { exclude: '*-notes.png' }],
  [
    'given a filter',
    { '20-notes.png': TOKEN.repeat(9) },
    { rules: [{ pattern: '*-notes.png', filters: [{ type: 'deflate' }] }] },
  ],
])('a file that is %s leaves the new parts, at the cost of one part', async (_, files, options) => {
  await publish({ '20-notes.png': TOKEN.repeat(9) });
  expect(leaks()).toHaveLength(1);
  const { parts, newParts } = await publish(files, options);
  expect([leaks(parts), newParts.length]).toEqual([[], 1]);
});

test('a removed file takes its earlier contents along, and leaves those of other files', async () => {
  await publish({ '20-notes.png': TOKEN, '35-notes.png': 'one' });
  await publish({ '20-notes.png': 'none', '35-notes.png': 'two' });
  const before = await publish({ '20-notes.png': 'still none', '35-notes.png': 'two' });
  expect(leaks(before.parts)).toHaveLength(1);
  const { parts, newParts } = await publish({ '35-notes.png': 'two' });
  expect([leaks(parts), newParts.length]).toEqual([[], 1]);
});

test('a renamed file needs no upload', async () => {
  await publish({ '20-notes.png': TOKEN });
  expect((await publish({ 'other.txt': TOKEN })).newParts).toEqual([]);
});

test('a file that spans parts leaves no copy behind when its neighbour is removed', async () => {
  const large = TOKEN.repeat(2500);
  await publish({ 'x.txt': large, 'y.txt': 'neighbour' });
  await publish({ 'x.txt': large });
  expect(leaks((await publish({})).parts)).toEqual([]);
});

test.each([
  ['an edit', [], { keep: 1 }],
  [
    'an edit two versions ago',
    [{ '20-notes.png': 'none' }, { '20-notes.png': 'none', more: 'x' }],
    { keep: 1 },
  ],
  ['encryption', [], { secret: KEY, keep: 3 }],
  ['encryption without update', [], { secret: KEY, update: false }],
  ['a change to one file', [], { partSize: undefined }],
])('no byte of an earlier version outlasts %s', async (_, between, options) => {
  await publish({ '20-notes.png': TOKEN });
  for (const files of between) await publish(files);
  await publish({ '20-notes.png': 'none' }, options);
  expect(leaks()).toEqual([]);
});

test('deltas hold nothing of the version that they start from', async () => {
  const text = (middle) => Buffer.concat([noise(5000, 77), Buffer.from(middle), noise(5000, 78)]);
  await publish({ map: text(TOKEN) });
  await publish({ map: text('none') }, { keep: 1, deltaFrom: [head] });
  expect(leaks()).toEqual([]);
});

test('a patch in parts follows the same rules', async () => {
  const options = { partSize, update: true, filters: [], keep: 1 };
  for (const text of [TOKEN, 'none'])
    await diff(new MemorySource(), new MemorySource({ ...art, '20-notes.png': text }), head, options);
  expect(leaks()).toEqual([]);
});

test('the parts of a pack that was killed before its head go with the next pack', async () => {
  await publish({});
  const before = readFileSync(head);
  await publish({ '20-notes.png': TOKEN });
  writeFileSync(head, before);
  await publish({});
  expect(leaks()).toEqual([]);
});
