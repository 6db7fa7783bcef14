import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openStorage, pack } from '../../index.js';
import { KEY, OTHER_KEY, contentsOf, tempFolder } from '../support/trees.js';
import { describeInTerminal, run, runInTerminal, succeed } from './command-line.js';

const folder = tempFolder({ 'assets/a.txt': 'alpha' });
/** From `zip -X -P sesame`: a.txt, which holds "alpha". */
const LOCKED_ZIP =
  'UEsDBAoACQAAADYzmV1qOeDQEQAAAAUAAAAFAAAAYS50eHQnZXQNYvrpI4SppBQabA1Tg1BLBwhqOeDQEQAAAAUAAABQSwECHgMKAAkAAAA2M5ldajng0BEAAAAFAAAABQAAAAAAAAABAAAApIEAAAAAYS50eHRQSwUGAAAAAAEAAQAzAAAARAAAAAAA';
const utf16 = (text) => Buffer.from(text, 'utf16le');

async function expectLockedWith(name, secret) {
  const archive = await openStorage(join(folder, name), { secret });
  expect([archive.info.encrypted, contentsOf(archive)]).toEqual([secret !== undefined, { 'a.txt': 'alpha' }]);
  await archive.close();
}

beforeAll(() => pack(join(folder, 'assets'), join(folder, 'locked.jpak'), { secret: KEY }));

test('keygen makes a new key each time, and never overwrites one', async () => {
  const { stdout } = await succeed(folder, 'keygen');
  await succeed(folder, 'keygen -o game.key');
  const saved = readFileSync(join(folder, 'game.key'), 'utf8');
  for (const key of [stdout, saved]) expect(key).toMatch(/^hex:[0-9a-f]{64}\n$/);
  expect(saved).not.toBe(stdout);
  if (process.platform !== 'win32') expect(statSync(join(folder, 'game.key')).mode & 0o777).toBe(0o600);
  expect((await run(folder, 'keygen -o game.key')).status).toBe(1);
  expect(readFileSync(join(folder, 'game.key'), 'utf8')).toBe(saved);
});

test('a secret in the environment encrypts only with --encrypt', async () => {
  await succeed(folder, 'pack assets -o plain.jpak', { JADE_VFS_SECRET: KEY });
  await expectLockedWith('plain.jpak', undefined);
  await succeed(folder, 'pack assets -o env.jpak --encrypt', { JADE_VFS_SECRET: KEY });
  await expectLockedWith('env.jpak', KEY);
});

test('--encrypt with an empty variable fails, and does not write a plain archive', async () => {
  const { status, json } = await run(folder, 'pack assets -o never.jpak --encrypt --json', {
    JADE_VFS_SECRET: '',
  });
  expect([status, json.error.code]).toEqual([1, 'ERR_VFS_SECRET']);
  expect(existsSync(join(folder, 'never.jpak'))).toBe(false);
});

test('a missing secret says how to give one, and a wrong one says where it came from', async () => {
  expect((await run(folder, 'list locked.jpak')).stderr).toContain('Set JADE_VFS_SECRET, use --secret-file');
  const { status, stderr } = await run(folder, 'list locked.jpak', { JADE_VFS_SECRET: OTHER_KEY });
  expect([status, stderr]).toEqual([1, expect.stringContaining('is from JADE_VFS_SECRET')]);
  expect(stderr).not.toContain(OTHER_KEY.slice(4));
});

test.each([
  ['a byte-order mark and CRLF', `\ufeff${KEY}\r\n`],
  ["the space that cmd's echo leaves, and blank lines", `\n${KEY} \r\n\r\n`],
  ['UTF-16, as PowerShell writes', utf16(`\ufeff${KEY}\r\n`)],
  ['big-endian UTF-16', utf16(`\ufeff${KEY}`).swap16()],
  ['UTF-16 without a mark', utf16(KEY)],
])('a secret file may have %s, and wins over the environment', async (_, data) => {
  writeFileSync(join(folder, 'secret'), data);
  const { stdout } = await succeed(folder, 'cat locked.jpak a.txt --secret-file secret', {
    JADE_VFS_SECRET: OTHER_KEY,
  });
  expect(stdout).toBe('alpha');
});

test.each([
  ['it is empty', '\r\n'],
  ['it is not one line', '# the key\nhunter2\n'],
  ['it is not text in UTF-8', Buffer.from('Größe', 'latin1')],
])('a secret file is refused if %s', async (reason, data) => {
  writeFileSync(join(folder, 'secret'), data);
  const { status, stderr } = await run(folder, 'pack assets -o never.jpak --encrypt --secret-file secret');
  expect([status, stderr]).toEqual([1, expect.stringContaining(reason)]);
});

test('--output-secret-file changes the secret of an archive', async () => {
  writeFileSync(join(folder, 'new.secret'), 'zwölf Drachen\n');
  await succeed(folder, 'pack locked.jpak -o rekeyed.jpak --output-secret-file new.secret', {
    JADE_VFS_SECRET: KEY,
  });
  await expectLockedWith('rekeyed.jpak', 'zwölf Drachen');
});

describeInTerminal('in a terminal', () => {
  test('a new password is asked twice, can be corrected, and is never shown', async () => {
    const { status, stdout } = await runInTerminal(folder, 'pack assets -o typed.jpak --encrypt', [
      ['New password or key', 'sésamx\x7fe\r'],
      ['Once more', 'sésame\r'],
    ]);
    expect(status).toBe(0);
    expect(stdout).not.toContain('sam');
    await expectLockedWith('typed.jpak', 'sésame');
  });

  test.each([
    ['two that differ', 'one\rtwo\r', 1, 'do not match'],
    ['an empty answer', '\r', 1, 'No password or key was given'],
    ['Ctrl-D', '\x04', 1, 'No password or key was given'],
    ['Ctrl-C', 'half\x03', 130, 'Interrupted'],
  ])('%s: nothing is written', async (_, keys, status, message) => {
    const result = await runInTerminal(folder, 'pack assets -o never.jpak --encrypt', [
      ['New password', keys],
    ]);
    expect(result).toMatchObject({ status, stdout: expect.stringContaining(message) });
    expect(existsSync(join(folder, 'never.jpak'))).toBe(false);
  });

  test('an encrypted input asks for its secret, again after a slip, and --encrypt keeps it', async () => {
    const { status, stdout } = await runInTerminal(folder, 'pack locked.jpak -o again.jpak --encrypt', [
      ['Password or key for "locked.jpak"', `${OTHER_KEY}\r`],
      ['Password or key for "locked.jpak"', `${KEY}\r`],
    ]);
    expect([status, stdout]).toEqual([0, expect.stringContaining('the key is wrong')]);
    await expectLockedWith('again.jpak', KEY);
  });

  test('a ZIP lists without its password, and asks for it before anything is extracted', async () => {
    writeFileSync(join(folder, 'locked.zip'), Buffer.from(LOCKED_ZIP, 'base64'));
    expect((await runInTerminal(folder, 'list locked.zip')).stdout).toBe('a.txt\r\n');
    const { status } = await runInTerminal(folder, 'extract locked.zip -o unzipped', [
      ['Password or key', 'wrong\r'],
      ['Password or key', 'sesame\r'],
    ]);
    expect([status, readFileSync(join(folder, 'unzipped/a.txt'), 'utf8')]).toEqual([0, 'alpha']);
  });

  test.each([
    ['zipped.xml', '<VFS><FilesSource Type="Storage" Path="inner.zip" Secret="ZIP_PASSWORD"/></VFS>'],
    ['zipped.json', '{ "version": 1, "inputs": ["inner.zip"] }'],
  ])('a ZIP in %s asks for its password, and again after a slip', async (name, text) => {
    writeFileSync(join(folder, 'inner.zip'), Buffer.from(LOCKED_ZIP, 'base64'));
    writeFileSync(join(folder, name), text);
    const { status } = await runInTerminal(folder, `pack ${name} -o ${name}.jpak --force`, [
      ['Password or key', 'wrong\r'],
      ['Password or key', 'sesame\r'],
    ]);
    expect(status).toBe(0);
    await expectLockedWith(`${name}.jpak`, undefined);
  });

  test('a progress bar shows, and is erased before the summary', async () => {
    const { stdout } = await runInTerminal(folder, 'pack assets -o shown.jpak');
    expect(stdout).toContain(`Packing [${'#'.repeat(20)}] 100% of 5 B  a.txt\r\x1b[KWrote shown.jpak`);
  });
});
