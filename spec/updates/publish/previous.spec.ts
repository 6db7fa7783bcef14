import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { MemorySource, generateSigningKeys, openStorage, pack, verify } from '../../../index.js';
import { expectGame, filesIn, startSite, version } from '../../support/releases.js';
import { KEY, failureOf, prose, tempFolder } from '../../support/trees.js';

const partSize = 200_000;
let site;

beforeEach(async () => (site = await startSite()));

/** On a machine that has no earlier output. */
async function build(files, options, name = 'game.jpak', folder = tempFolder()) {
  const head = join(folder, name);
  return { ...(await pack(new MemorySource(files), head, { partSize, ...options })), folder, head };
}

async function expectOpens(head, files, options?) {
  const source = await openStorage(head, options);
  await expectGame(source, files).finally(() => source.close());
}

test.each([
  ['its folder', () => site.folder],
  ['its head', () => site.head],
  ['a file URL', () => pathToFileURL(site.head)],
  ["its head's URL", () => site.url('game.jpak')],
  ["its folder's URL", () => new URL(site.url(''))],
])('a clean machine builds on the published release, named by %s', async (_, previous) => {
  const first = await site.publish(version(1), { partSize });
  const second = await build(version(2), { previous: previous() });
  expect([second.newParts.length, second.warnings]).toEqual([1, []]);
  expect(second.parts).toEqual([...first.parts, ...second.newParts]);
  expect(readdirSync(second.folder).sort()).toEqual(['game.jpak', ...second.parts].sort());
  await expectOpens(second.head, version(2));
});

test('it gives what `update` gives, also under a password and from a host without ranges', async () => {
  const options = { partSize, secret: 'sesame' };
  await site.publish(version(1), options);
  site.bend = (serve) => serve({ range: '' });
  const clean = await build(version(3), { ...options, previous: new URL(site.url('')) });
  const updated = await site.publish(version(3), { ...options, update: true });
  expect([clean.reused, clean.parts.slice(0, -1)]).toEqual([updated.reused, updated.parts.slice(0, -1)]);
  await expectOpens(clean.head, version(3), { secret: 'sesame' });
});

test.each([1, 2, 3])('the folder can replace the site: it holds the parts of %i versions', async (keep) => {
  const only = (number) => ({ 'a.txt': Buffer.from(`version ${number}`) });
  const published = [];
  for (const number of [1, 2, 3]) published.push(await site.publish(only(number), { partSize, keep: 3 }));
  const last = await build(only(4), { previous: site.folder, keep });
  const kept = [...published, last].slice(-keep).flatMap(({ parts }) => parts);
  expect(readdirSync(last.folder).sort()).toEqual(['game.jpak', ...kept].sort());
});

test('a local build that was never published leaves nothing, and hides no part from the upload', async () => {
  await site.publish(version(1), { partSize });
  const { folder } = await build({ 'draft.txt': 'secret plans' }, { previous: site.folder });
  const once = await build(version(2), { previous: site.folder }, 'game.jpak', folder);
  const again = await build(version(2), { previous: site.folder }, 'game.jpak', folder);
  expect([once.newParts.length, again.newParts]).toEqual([1, once.newParts]);
  expect(readdirSync(folder).sort()).toEqual(['game.jpak', ...again.parts].sort());
});

test('the first release only warns that there is none before it', async () => {
  const { warnings, parts, newParts } = await build(version(1), { previous: new URL(site.url('')) });
  expect([warnings, newParts]).toEqual([[{ message: expect.stringMatching(/no previous release/) }], parts]);
});

test.each([
  ['missing', (path) => rmSync(path)],
  [
    'damaged',
    (path) => writeFileSync(path, filesIn(site.folder)[path.slice(site.folder.length + 1)].reverse()),
  ],
])('a published part that is %s is named, and its files are packed anew', async (_, spoil) => {
  const { parts } = await site.publish(version(1), { partSize });
  spoil(join(site.folder, parts[4]));
  const { head, warnings, newParts } = await build(version(1), { previous: site.folder });
  expect([warnings, newParts.length]).toEqual([[{ message: expect.stringContaining(parts[4]) }], 1]);
  expect((await verify(head)).problems).toEqual([]);
});

test('a build that is cancelled while it copies leaves the folder empty', async () => {
  await site.publish(version(1), { partSize });
  const [folder, stop] = [tempFolder(), new AbortController()];
  let requests = 0;
  const fetchSome = (...args) => (++requests === 15 && stop.abort(), fetch(...args));
  const options = { previous: new URL(site.url('')), signal: stop.signal, fetch: fetchSome };
  expect(await failureOf(() => build(version(2), options, 'game.jpak', folder))).toMatchObject({
    name: 'AbortError',
  });
  expect(readdirSync(folder)).toEqual([]);
});

test('no plain part is copied once encryption begins', async () => {
  await site.publish(version(1), { partSize });
  const { folder, newParts } = await build(version(1), { previous: site.folder, secret: KEY });
  expect(readdirSync(folder).sort()).toEqual(['game.jpak', ...newParts].sort());
});

test('a channel shares parts, and each head keeps its own while the other moves on', async () => {
  const stable = await site.publish(version(1), { partSize });
  const beta = await site.publish(version(2), { partSize, previous: site.head }, 'beta.jpak');
  expect(beta.parts).toEqual([...stable.parts, ...beta.newParts]);
  for (const number of [3, 4]) {
    const { newParts } = await site.publish(version(number), { partSize, update: true }, 'beta.jpak');
    expect(newParts).toHaveLength(1);
  }
  await expectOpens(site.head, version(1));
  const promoted = await site.publish(version(4), { partSize, previous: join(site.folder, 'beta.jpak') });
  expect(promoted.newParts).toEqual([]);
  for (const text of ['a', 'b']) await site.publish({ text }, { partSize, update: true }, 'beta.jpak');
  await expectOpens(site.head, version(4));
});

describe('a signed release', () => {
  let signingKey, publicKey;
  beforeEach(async () => {
    ({ signingKey, publicKey } = await generateSigningKeys());
    await site.publish(version(1), { partSize, signingKey, release: 7, id: 'base' });
  });

  test('gives its number and id to the next', async () => {
    const { release, id, head, newParts } = await build(version(2), { previous: site.folder, signingKey });
    expect([release, id, newParts.length]).toEqual([8, 'base', 1]);
    await expectOpens(head, version(2), { publicKey });
  });

  test.each([
    ['no key', async () => ({}), 'ERR_VFS_SIGNATURE'],
    [
      'another key',
      async () => ({ signingKey: (await generateSigningKeys()).signingKey }),
      'ERR_VFS_SIGNATURE',
    ],
    ['a lower number', async () => ({ signingKey, release: 6 }), 'ERR_VFS_CHANGED'],
  ])('refuses a successor with %s, before anything is copied', async (_, options, code) => {
    const folder = tempFolder();
    const all = { previous: site.folder, ...(await options()) };
    expect(await failureOf(() => build(version(2), all, 'game.jpak', folder))).toMatchObject({ code });
    expect(readdirSync(folder)).toEqual([]);
  });

  test('lends no bytes to a build that another key signs', async () => {
    const other = await generateSigningKeys();
    const options = { previous: site.folder, signingKey: other.signingKey, force: true };
    const { reused, warnings } = await build(version(2), options);
    expect([reused, warnings[0].message]).toEqual([0, expect.stringMatching(/Nothing is kept/)]);
  });
});

test.each([
  ['a page in its place', { 'game.jpak': '<!doctype html>'.repeat(9) }, {}, /not a \.jpak/],
  ['no part size', {}, { partSize: undefined }, /needs "partSize"/],
  ['an empty name', {}, { previous: '' }, /path or URL/],
])('%s is refused', async (_, files, options, message) => {
  for (const name in files) writeFileSync(join(site.folder, name), files[name]);
  await expect(build({ a: 'a' }, { previous: site.folder, ...options })).rejects.toThrow(message);
});

test('the many parts of a fresh build are no reason to move files that did not change', async () => {
  const files = Object.fromEntries(Array.from({ length: 400 }, (_, at) => [`${at}.txt`, prose(4000 + at)]));
  const first = await site.publish(files, { partSize: 20_000 });
  const second = await build({ ...files, 'new.txt': prose(9) }, { partSize: 20_000, previous: site.folder });
  expect(second.parts).toEqual([...first.parts, ...second.newParts]);
});
