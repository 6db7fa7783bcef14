// What Publish says of a release is what its players and its host get.
import { existsSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { MemorySource, diff, generateSigningKeys, openStorage, pack, pull } from '../../index.js';
import { hostWarningsOf } from '../../packager-ui/server/upload.js';
import { filesIn, inserted, startSite } from '../support/releases.js';
import { KEY, OTHER_KEY, noise, prose, tempFolder, writeTree } from '../support/trees.js';
import { PLAIN, startPackager } from './running-packager.js';

const LEVEL = noise(60_000);
const ART = { 'level.bin': LEVEL, 'music.bin': noise(200_000, 2), 'story.txt': prose(40_000) };
const SITE = { ...PLAIN, output: 'site/game.jpak', partSize: 100_000 };
const SIGNED = { ...SITE, keyFile: 'a.key' };

async function start(input = 'art') {
  const [a, b] = [await generateSigningKeys(), await generateSigningKeys()];
  const root = tempFolder({ 'a.key': a.signingKey, 'b.key': b.signingKey });
  writeTree(join(root, 'art'), ART);
  const { call } = await startPackager(root, input);
  const build = async (request) => {
    const { result, failure } = await call('build', request);
    expect(failure).toBeUndefined();
    return result;
  };
  const edit = () => writeTree(root, { 'art/level.bin': inserted(LEVEL, 999) });
  return { root, call, build, edit, publicKey: a.publicKey };
}

test.each([
  ['parts', SITE],
  ['one file', { ...SITE, partSize: undefined }],
  ['signed parts with deltas', { ...SIGNED, deltaFrom: ['site/game.jpak'] }],
  ['encrypted parts', { ...SITE, encrypt: true, secret: KEY }],
  ['a new password', { ...SITE, encrypt: true, secret: KEY }, OTHER_KEY],
])('Measure is what pull fetches from an updated site: %s', async (_, settings, newSecret = undefined) => {
  const { root, call, build, edit } = await start();
  await build({ ...settings, release: 1 });
  const [ranged, whole] = ['ranged.jpak', 'whole.jpak'].map((name) => join(root, name));
  for (const path of [ranged, whole]) await pull(join(root, SITE.output), path, { secret: settings.secret });
  edit();
  await call('configure', { rules: [{ pattern: ['*.txt'], filters: [] }] });
  const next = { ...settings, release: 2, secret: newSecret ?? settings.secret, replace: true };
  const before = filesIn(join(root, 'site'));
  const { result } = await call('estimate', { ...next, older: SITE.output });
  expect(filesIn(join(root, 'site'))).toEqual(before);

  await build(next);
  const host = Object.assign(await startSite(), { files: filesIn(join(root, 'site')) });
  const options = { secret: next.secret, force: !!newSecret, onWarning() {} };
  const fetchedBy = async (path) => (await pull(host.url('game.jpak'), path, options)).downloaded;
  expect(Math.abs(result.withRanges - (await fetchedBy(ranged)))).toBeLessThan(100);
  host.bend = (serve) => serve({ range: '' });
  expect(Math.abs(result.withoutRanges - (await fetchedBy(whole)))).toBeLessThan(100);
});

test('a new key is a question, also under a new password, and the number goes on', async () => {
  const { call, build } = await start();
  await build({ ...SIGNED, encrypt: true, secret: KEY, release: 4 });
  const next = { ...SIGNED, keyFile: 'b.key', encrypt: true, secret: OTHER_KEY };
  expect((await call('build', next)).failure.message).toMatch(/another password.*another key/);
  expect((await build({ ...next, replace: true })).release).toBe(5);
  expect((await call('view')).result.work.settings.release).toBe(5);
});

test('a patch asks for the signer and the password of its base, and can be signed', async () => {
  const { root, call, build, edit, publicKey } = await start();
  await build({ ...SIGNED, encrypt: true, secret: KEY, release: 1 });
  edit();
  const older = join(root, SITE.output);
  const approved = (await call('compare', { older })).result;
  const patch = (more) => call('patch', { older, approved, output: 'patch.jpak', encrypt: true, ...more });
  expect((await patch({})).failure.message).toContain('is signed, and the patch is not');
  expect((await patch({ keyFile: 'a.key', secret: OTHER_KEY })).failure.message).toContain(
    'another password',
  );
  expect((await patch({ keyFile: 'a.key' })).result.signed).toBe(true);
  await (await openStorage(join(root, 'patch.jpak'), { secret: KEY, publicKey })).close();
});

test('a signing key stays out of the upload folder', async () => {
  const { root, call, build } = await start();
  await build(SITE);
  writeTree(root, { 'site/a.key': readFileSync(join(root, 'a.key')) });
  const { failure } = await call('build', { ...SITE, keyFile: 'site/a.key', release: 1 });
  expect(failure).toMatchObject({ code: 'REPLACES', message: expect.stringContaining('would be uploaded') });

  await call('open', { path: SITE.output, replace: true });
  expect((await call('makeKey', { path: 'site/new.key' })).failure.code).toBe('EINVAL');
  expect(existsSync(join(root, 'site/new.key'))).toBe(false);
  const path = (await call('keyPlace', SITE)).result;
  expect((await call('keyPlace', { output: 'site/beta/game.jpak' })).result).toBe(path);
  expect((await call('makeKey', { path })).result.path).toBe(join(root, 'publisher.key'));
});

test('all that the host holds counts against its limits, and parts that go are told', async () => {
  const { root, build, edit } = await start();
  await build(SITE);
  edit();
  const { upload, storedSize } = await build({ ...SITE, host: 'CrazyGames' });
  const files = Object.values(filesIn(join(root, 'site')));
  expect(upload).toMatchObject({ files: files.length, size: Buffer.concat(files).length });
  expect(upload.size).toBeGreaterThanOrEqual(storedSize);
  expect(hostWarningsOf(upload, 'CrazyGames')).toEqual([]);
  expect(hostWarningsOf({ ...upload, size: 347e6 }, 'CrazyGames')).toEqual([expect.stringContaining('347')]);
  expect((await build({ ...SITE, partSize: undefined })).upload.deletedParts).toBe(files.length - 1);
  expect(readdirSync(join(root, 'site'))).toEqual(['game.jpak']);
});

test('an older version may have another password, lie at a URL or be gone, but is no patch', async () => {
  const { root, call, build, edit } = await start();
  const host = await startSite();
  await host.publish(ART, { secret: KEY, partSize: 100_000 });
  await diff(new MemorySource(), join(root, 'art'), join(root, 'patch.jpak'));
  edit();
  const older = String(host.url('game.jpak'));
  const request = { ...SITE, encrypt: true, secret: OTHER_KEY, deltaFrom: [older, 'gone.jpak'] };
  expect((await call('build', request)).failure).toMatchObject({ code: 'LOCKED', path: older });
  const { warnings } = await build({ ...request, secrets: { [older]: KEY } });
  expect(warnings).toEqual([expect.stringContaining('gone.jpak” is not there')]);
  const { result } = await call('estimate', { ...request, secret: KEY, older });
  expect(result.withRanges).toBeLessThan(LEVEL.length / 10);
  expect((await call('estimate', { ...SITE, older: 'patch.jpak' })).failure.message).toContain('is a patch');
});

test('a clean machine builds on the published release, and its project names that', async () => {
  const { root, call, build, edit } = await start();
  const first = await build({ ...SIGNED, release: 7 });
  const host = Object.assign(await startSite(), { files: filesIn(join(root, 'site')) });
  rmSync(join(root, 'site'), { recursive: true });
  edit();
  const request = { ...SIGNED, previous: String(host.url('game.jpak')) };
  expect((await call('nextRelease', request)).result).toEqual({ release: 8 });
  const second = await build(request);
  expect(second.release).toBe(8);
  expect(second.newParts).toEqual(second.parts.filter((name) => !first.parts.includes(name)));
  expect(second.newParts.length).toBeLessThan(second.parts.length);
  await call('saveProject', { path: 'game.json' });
  expect(JSON.parse(readFileSync(join(root, 'game.json'), 'utf8')).previous).toBe(request.previous);
});

test('neither a key that nothing has checked nor that of a mod becomes the password of a build', async () => {
  const root = tempFolder({
    'art/a.txt': 'a',
    'a.xml': '<VFS><FilesSource Type="Mods" Path="mods"/><FilesSource Type="HardDisk" Path="art"/></VFS>',
  });
  await pack(join(root, 'art'), join(root, 'mods/dark.jpak'), { secret: KEY });
  const { call } = await startPackager(root);
  const secrets = { [join(root, 'a.xml')]: OTHER_KEY };
  expect((await call('open', { path: 'a.xml', secrets })).result.work.hasSecret).toBe(false);
  expect((await call('unlockMod', { name: 'dark.jpak', secret: KEY })).result.work.hasSecret).toBe(false);
  expect((await call('build', { ...SITE, encrypt: true })).failure.message).toMatch(/^Type a password/);
});
