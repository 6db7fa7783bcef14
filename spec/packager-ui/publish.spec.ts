import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { generateSigningKeys, openStorage, pack } from '../../index.js';
import { describeInBrowser } from '../support/browser.js';
import { KEY, expectBytes, noise, tempFolder, until } from '../support/trees.js';
import { PLAIN, startPackager, usePackagerPage } from './running-packager.js';

const LEVEL = noise(200_000);
const GAME = {
  'v1/same.bin': noise(300_000, 2),
  'v1/level.bin': LEVEL,
  'art/same.bin': noise(300_000, 2),
  'art/level.bin': LEVEL.with(999, LEVEL[999] ^ 1),
};

describeInBrowser('publishing from the Storage Packager', () => {
  const visit = usePackagerPage();

  test('a release is split for a host, signed with a new key, numbered, and kept in the project', async () => {
    const root = tempFolder(GAME);
    await pack(join(root, 'v1'), join(root, 'v1.jpak'));
    const { page, user } = await visit(root, 'art');
    await user.press('Build…');
    await page.getByText('Publish:').click();
    await page.getByLabel('Split for a host').selectOption('Cloudflare Pages');
    await page.getByLabel('Release number').fill('12');
    await user.press('New key…');
    await user.answer('Save the signing key', 'publisher.key');
    const [publicKey] = /ed25519-public:\w+/.exec(await user.finish('Your public key'));
    await user.press('Add an older version…');
    await user.answer('Choose an older version', 'v1.jpak');
    // This host sends the whole part that holds the changed file.
    await page.getByText(/Its players download [2-5]\d\d(\.\d)? kB of [\d.]+ kB\.$/).waitFor();
    await page.getByLabel('Split for a host').selectOption('GitHub Pages');
    await user.press('Measure');
    await page.getByText(/Its players download 20\d(\.\d)? kB/).waitFor();
    await page.getByLabel('Store deltas').check();
    await user.press('Measure');
    await page.getByText(/Its players download (\d+ B|\d\.\d kB)/).waitFor();
    await user.answer('Build the archive', 'site/game.jpak');
    expect(await user.finish('Archive built')).toMatch(/It is signed[^]*Upload the \d new parts? first/);

    await using archive = await openStorage(join(root, 'site/game.jpak'), { publicKey });
    expect(archive.info).toMatchObject({ release: 12, signed: true, parts: expect.any(Array) });
    expectBytes(await archive.readFile('level.bin'), GAME['art/level.bin']);
    await user.press('Save project');
    await user.answer('Save project', 'game');
    await page.getByText('Saved game.json').waitFor();
    expect(JSON.parse(readFileSync(join(root, 'game.json'), 'utf8'))).toEqual({
      ...{ version: 1, inputs: ['art'], output: 'site/game.jpak' },
      ...{
        host: 'GitHub Pages',
        partSize: 64 * 2 ** 20,
        release: 12,
        deltaFrom: ['v1.jpak'],
        keyFile: 'publisher.key',
      },
    });
  });

  test('the number follows the releases, a figure ends with its settings, and a preset keeps one version', async () => {
    const root = tempFolder({ ...GAME, 'a.key': (await generateSigningKeys()).signingKey });
    const { page, user, packager } = await visit(root, 'art');
    const offers = (number) =>
      until(async () => (await page.getByLabel('Release number').inputValue()) === number);
    await user.press('Build…');
    await page.getByText('Publish:').click();
    await page.getByLabel('Split for a host').selectOption('CrazyGames');
    await page.getByLabel('Signing key’s file').fill('a.key');
    await offers('1');
    await user.answer('Build the archive', 'site/game.jpak');
    expect(await user.finish('Archive built')).toContain('It is release 1');

    await user.press('Build…');
    await offers('2');
    expect(await page.getByLabel('Split for a host').inputValue()).toBe('CrazyGames');
    await user.press('Add an older version…');
    await user.answer('Choose an older version', join(root, 'v1'));
    await page.getByText(/Its players download 20.* if the host ignores ranges/).waitFor();
    await page.getByLabel('Encrypt names').check();
    await page.getByText('Measure to see').waitFor();
    await page.getByLabel('Encrypt names').uncheck();
    await user.press('Build');
    expect(await user.finish('Archive built')).toContain('It is release 2');
    expect((await packager.call('view')).result.work.settings).toMatchObject({ release: 2, keep: 1 });
  });

  test("Layers shows each mod's manifest, and why one is left out", async () => {
    const root = tempFolder({
      'game.xml': '<VFS><FilesSource Type="Mods" Path="mods" Manifest="mod.json"/></VFS>',
      'mods/snow/mod.json': '{ "id": "snow", "version": "1.2.0", "title": "Deep Snow" }',
      'mods/sleds/mod.json': '{ "id": "sleds", "dependencies": { "snow": "^2" } }',
    });
    const { page, user } = await visit(root, 'game.xml');
    await user.tab('Layers');
    await page.getByRole('listitem', { name: 'snow' }).getByText('Deep Snow · snow 1.2.0').waitFor();
    expect(await page.getByRole('listitem', { name: 'sleds' }).innerText()).toMatch(
      /Needs snow \^2[^]*Left out.*1\.2\.0/,
    );
  });
});

test('a build asks before it makes what the players of the last one would refuse', async () => {
  const root = tempFolder({
    'art/a.txt': 'a',
    'a.key': `\ufeff${(await generateSigningKeys()).signingKey}\r\n`,
  });
  const { call } = await startPackager(root, 'art');
  const questionOf = async (keyFile, release) =>
    (await call('build', { ...PLAIN, output: 'a.jpak', keyFile, release })).failure?.message;
  expect(await questionOf('a.key', 5)).toBeUndefined();
  expect(await questionOf(undefined, 6)).toContain('is signed, and the new archive is not');
  expect(await questionOf('a.key', 4)).toContain('is release 5');
  expect(await questionOf('a.key', 6)).toBeUndefined();
  expect(await questionOf('a.key', undefined)).toBeUndefined();
  expect(await questionOf('a.key', 6)).toContain('is release 7');
});

test('a signing key is never replaced, and private files are never packed', async () => {
  const root = tempFolder({
    'art/a.txt': 'a',
    'art/.env': 'TOKEN=1',
    'art/game.key': KEY,
    'old.key': 'mine',
  });
  const { call } = await startPackager(root, 'art', '--secret-file', 'art/game.key');
  expect((await call('makeKey', { path: 'old.key' })).failure.code).toBe('EEXIST');
  expect((await call('makeKey', { path: 'none/a.key' })).failure.message).toMatch(/^There is no folder/);
  await call('makeKey', { path: 'art/in.key' });
  const request = { ...PLAIN, output: 'a.jpak', keyFile: 'art/in.key', release: 1 };
  expect((await call('build', request)).result.warnings).toEqual([
    expect.stringContaining('“.env” is left out'),
    expect.stringContaining('“game.key” is left out'),
    expect.stringContaining('“in.key” is left out'),
  ]);
  const archive = await openStorage(join(root, 'a.jpak'));
  expect(archive.getFiles('')).toEqual(['a.txt']);
  await archive.close();
});

test('an archive in parts stays so when it is saved over', async () => {
  const root = tempFolder(GAME);
  await pack(join(root, 'art'), join(root, 'a.jpak'), { partSize: 2 ** 20, release: 3 });
  const { call } = await startPackager(root, 'a.jpak');
  const { settings } = (await call('remove', { paths: ['same.bin'] })).result.work;
  expect((await call('build', settings)).result.parts).toHaveLength(1);
  expect((await call('view')).result.work).toMatchObject({ unsaved: false, archive: { release: 3 } });
});
