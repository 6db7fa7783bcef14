import { join } from 'node:path';
import { MemorySource, generateSigningKeys, openStorage, pack } from '../../../index.js';
import { expectGame, filesIn, inserted, tile, version } from '../../support/releases.js';
import { KEY, noise, prose, tempFolder } from '../../support/trees.js';

const partSize = 100_000;

async function build(files, options?) {
  const folder = tempFolder();
  const result = await pack(new MemorySource(files), join(folder, 'game.jpak'), { partSize, ...options });
  return { ...result, folder, head: join(folder, 'game.jpak') };
}
const added = (older, newer) => newer.parts.filter((name) => !older.parts.includes(name));

describe.each([
  ['plain', {}],
  ['under a key', { secret: KEY }],
])('two clean builds, %s', (_, options) => {
  test('of one input are the same bytes, with any number of threads', async () => {
    const signing = { signingKey: (await generateSigningKeys()).signingKey, release: 1 };
    const one = await build(version(1), { ...options, ...signing, threads: 1 });
    const other = await build(version(1), { ...options, ...signing, threads: 3 });
    expect(filesIn(other.folder)).toEqual(filesIn(one.folder));
  });

  test.each([
    ['is edited', (files) => ({ ...files, [tile(150)]: noise(3000, 9999) })],
    ['grows', (files) => ({ ...files, [tile(3)]: inserted(files[tile(3)], 100, noise(900)) })],
    ['shrinks', (files) => ({ ...files, [tile(40)]: noise(10) })],
    ['is added', (files) => ({ ...files, [tile(7).replace('.', '-b.')]: noise(3000, 9999) })],
    ['is removed', (files) => (delete files[tile(90)], files)],
  ])('differ in at most two parts if one file %s', async (_, change) => {
    const files = change(version(1));
    const [older, newer] = [await build(version(1), options), await build(files, options)];
    expect(older.parts.length).toBeGreaterThan(12);
    expect([1, 2]).toContain(added(older, newer).length);
    const source = await openStorage(newer.head, options);
    await expectGame(source, files).finally(() => source.close());
  });
});

test('under a password or another key, no part repeats', async () => {
  const files = { 'a.bin': noise(5000) };
  const secrets = ['sesame', 'sesame', KEY, KEY.replace('0123', '3210')];
  const builds = await Promise.all(secrets.map((secret) => build(files, { secret })));
  expect(new Set(builds.flatMap(({ parts }) => parts)).size).toBe(4);
});

test('under a key, a file that changes in one block shares no nonce with its earlier self', async () => {
  const before = noise(90_000);
  const after = before.map((byte, at) => (at === 80_000 ? byte ^ 1 : byte));
  const [older, newer] = await Promise.all(
    [before, after].map(async (bytes) => {
      const { folder, parts } = await build({ 'a.bin': bytes }, { secret: KEY, filters: [] });
      return filesIn(folder)[parts[0]];
    }),
  );
  // With one nonce, equal plain bytes would give equal stored ones.
  const equal = older.filter((byte, at) => byte === newer[at]).length;
  expect(equal).toBeLessThan(older.length / 100);
});

test("a folder's files of one kind lie together, and those that `order` names first", async () => {
  const names = ['a.mp3', 'a.ogg', 'b.mp3', 'b.ogg', 'sub/c.ogg', 'z.mp3'];
  const files = Object.fromEntries(names.map((name) => [name, Buffer.from(`<${name}>${prose(10)}`)]));
  const layout = async (options?) => {
    const { folder, parts } = await build(files, { filters: [], ...options });
    const stored = filesIn(folder)[parts[0]].toString('latin1');
    return [...stored.matchAll(/<([\w./]+)>/g)].map(([, name]) => name);
  };
  expect(await layout()).toEqual(['a.mp3', 'b.mp3', 'z.mp3', 'a.ogg', 'b.ogg', 'sub/c.ogg']);
  expect((await layout({ order: ['b.ogg', 'z.mp3'] })).slice(0, 3)).toEqual(['b.ogg', 'z.mp3', 'a.mp3']);
});
