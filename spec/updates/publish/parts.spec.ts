import fs, { copyFileSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MOST_PARTS, decodeParts, encodeParts } from '../../../formats/jpak/parts/part-list.js';
import { MemorySource, openStorage, pack, verify } from '../../../index.js';
import { expectGame, filesIn, tile, version } from '../../support/releases.js';
import { KEY, collector, failureOf, noise, tempFolder, writeTree } from '../../support/trees.js';

const partSize = 200_000;
let folder, head;

beforeEach(() => (head = join((folder = tempFolder()), 'game.jpak')));
afterEach(() => jest.restoreAllMocks());

const publish = (files, options) =>
  pack(new MemorySource(files), head, { partSize, update: true, ...options });
const onDisk = () =>
  readdirSync(folder)
    .filter((name) => name !== 'game.jpak')
    .sort();

async function expectPublished(files, options) {
  const source = await openStorage(head, options);
  await expectGame(source, files).finally(() => source.close());
  expect((await verify(head, options)).problems).toEqual([]);
}

describe.each([{}, { secret: KEY }])('an archive in parts: %j', (options) => {
  test('has no file over the size, and reads whole', async () => {
    const { parts, newParts, storedSize } = await publish(version(1), options);
    const sizes = Object.values(filesIn(folder)).map(({ length }) => length);
    expect([Math.max(...sizes), sizes.reduce((a, b) => a + b)]).toEqual([partSize, storedSize]);
    expect([[...parts].sort(), newParts]).toEqual([onDisk(), parts]);
    await expectPublished(version(1), options);
  });

  test('needs the head and one part uploaded after one file changed, and no part after none', async () => {
    const first = await publish(version(1), options);
    const files = version(1, { [tile(200)]: noise(3000, 9999) });
    const second = await publish(files, options);
    expect(second.parts).toEqual([...first.parts, ...second.newParts]);
    expect(second.newParts.map((name) => statSync(join(folder, name)).size < 3100)).toEqual([true]);
    expect((await publish(files, options)).newParts).toEqual([]);
    await expectPublished(files, options);
  });
});

test('no list of parts is written that could not be read, as when kept and new ones add up', () => {
  const parts = new Array(MOST_PARTS).fill({ name: `game-${'0'.repeat(32)}.bin`, size: 1 });
  expect(decodeParts(encodeParts(parts))).toHaveLength(MOST_PARTS);
  expect(() => encodeParts([...parts, parts[0]])).toThrow('at most 65536 parts');
});

describe('the folder', () => {
  test.each([1, undefined, 3])(
    'keeps the parts of %s versions, and files that are not parts',
    async (keep) => {
      const stranger = `game-${'0'.repeat(32)}.bin`;
      writeTree(folder, { [stranger]: 'mine' });
      const versions = [];
      for (let seed = 1; seed <= 4; seed++)
        versions.push((await publish({ a: noise(300_000, seed) }, { keep })).parts);
      await publish({ a: noise(300_000, 4) }, { keep });
      expect(onDisk()).toEqual([stranger, ...versions.slice(-(keep ?? 2)).flat()].sort());
    },
  );

  test('keeps the parts that a copy of the head names, whichever of the two is packed to', async () => {
    const files = (seed) => ({ a: noise(300_000, seed) });
    const beta = join(folder, 'beta.jpak');
    await publish(files(1));
    copyFileSync(head, beta);
    await pack(new MemorySource(files(2)), beta, { partSize, keep: 1 });
    await expectPublished(files(1));

    copyFileSync(head, beta);
    await publish(files(3), { keep: 1 });
    expect((await verify(beta)).problems).toEqual([]);
  });

  test('stays within bounds through a hundred updates', async () => {
    const files = (number) => version(number, { 'story.txt': noise(10) });
    const fresh = await publish(files(1), { filters: [] });
    for (let number = 2; number <= 100; number++) {
      const { parts, storedSize } = await publish(files(number), { filters: [] });
      expect(parts.length).toBeLessThanOrEqual(2 * fresh.parts.length + 16);
      expect(storedSize).toBeLessThanOrEqual(2 * fresh.storedSize);
    }
    await expectPublished(files(100));
  });

  test('is whole after packs at the same time', async () => {
    const results = await Promise.all([1, 30, 60].map((number) => publish(version(number), { keep: 1 })));
    const source = await openStorage(head);
    const last = results.findIndex(({ contentId }) => contentId === source.info.contentId);
    await source.close();
    await expectPublished(version([1, 30, 60][last]));
    expect(onDisk()).toEqual([...results[last].parts].sort());
  });

  test.each(['cancelled', 'without room'])('is as it was after a pack that is %s', async (how) => {
    await publish(version(1));
    const before = filesIn(folder);
    const stop = new AbortController();
    const full = Object.assign(new Error('No space left'), { code: 'ENOSPC' });
    const spoil = () =>
      how === 'cancelled'
        ? stop.abort()
        : jest.spyOn(fs, 'write').mockImplementation((...args) => args.at(-1)(full));
    const onProgress = ({ loaded }) => loaded > 1_000_000 && spoil();
    await failureOf(() => publish(version(90), { signal: stop.signal, onProgress }));
    expect(Object.keys(filesIn(folder))).toEqual(Object.keys(before));
    await expectPublished(version(1));
  });

  test('may be inside what is packed', async () => {
    writeTree(folder, { 'a.txt': 'a' });
    for (let round = 0; round < 2; round++) expect((await pack(folder, head, { partSize })).files).toBe(1);
  });
});

test.each([
  ['missing', (path) => rmSync(path), /is missing/],
  ['cut short', (path) => writeFileSync(path, readFileSync(path).subarray(1)), /should have/],
  ['damaged', (path) => writeFileSync(path, readFileSync(path).reverse()), /are wrong|does not hold/],
])('a part that is %s is named, and the next pack mends it', async (_, spoil, message) => {
  const { parts } = await publish(version(1));
  spoil(join(folder, parts[0]));
  const { problems } = await verify(head);
  expect(problems.length).toBeGreaterThan(0);
  for (const problem of problems)
    expect([message.test(problem.message), problem.message.includes(parts[0])]).toEqual([true, true]);
  await publish(version(1));
  await expectPublished(version(1));
});

test('a head without its place says what it needs', async () => {
  await publish(version(1));
  expect((await failureOf(() => openStorage(readFileSync(head)))).message).toContain('path or URL');
});

test.each([
  [{ partSize: 10 }, 'partSize'],
  [{ partSize: '8M' }, 'partSize'],
  [{ partSize: undefined, keep: 2 }, 'keep'],
  [{ release: 1.5 }, 'release'],
  [{ delta: true }, 'deltaFrom'],
  [{ format: 'zip', update: false }, 'partSize'],
])('%j is refused before anything is written', async (options, name) => {
  expect((await failureOf(() => publish({ a: 'a' }, options))).message).toContain(`"${name}"`);
  expect(readdirSync(folder)).toEqual([]);
});

test('parts need a path as the output', async () => {
  expect(await failureOf(() => pack(new MemorySource(), collector(), { partSize }))).toMatchObject({
    code: 'EINVAL',
  });
});
