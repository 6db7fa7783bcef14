import { readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { bound, filesIn, inserted, version } from '../support/releases.js';
import { startHost } from '../support/range-host.js';
import { tempFolder, writeTree } from '../support/trees.js';
import { run, succeed } from './command-line.js';

test('a publisher signs two releases, and a player pulls them', async () => {
  const folder = tempFolder();
  const made = await run(folder, 'keygen --signing -o publisher.key');
  const publicKey = made.stdout.trim();
  expect(publicKey).toMatch(/^ed25519-public:[0-9a-f]{64}$/);
  expect(made.stdout + made.stderr).not.toContain(readFileSync(join(folder, 'publisher.key'), 'utf8').trim());
  const host = await startHost({});
  const publish = async (files, release, more = '') => {
    writeTree(join(folder, 'assets'), files);
    const line = `pack assets -o site/game.jpak --update --part-size 256K --sign publisher.key --release ${release}`;
    const { stdout } = await succeed(folder, line + more);
    host.files = filesIn(join(folder, 'site'));
    return stdout;
  };
  const pull = `pull ${host.url('game.jpak')} -o game/base.jpak --public-key ${publicKey}`;

  expect(await publish(version(1), 1)).toContain('the head last');
  expect((await succeed(folder, pull)).stdout).toMatch(/^Wrote game\/base.jpak \(release 1\)/);
  const first = host.files;
  await publish({ 'world.dat': inserted(version(1)['world.dat'], 9) }, 2, ' --delta-from site/game.jpak');
  expect((await succeed(folder, `${pull} --dry-run`)).stdout).toMatch(/^Would download/);
  expect((await succeed(folder, `${pull} --json`)).json.downloaded).toBeLessThan(bound(0));
  expect((await succeed(folder, pull)).stdout).toContain('up to date');
  expect((await succeed(folder, 'info site/game.jpak')).stdout).toMatch(/signed.*Parts.*Release +2/s);
  await succeed(folder, `verify game/base.jpak --public-key ${publicKey}`);

  host.files = first;
  expect(await run(folder, pull)).toMatchObject({ status: 1, stderr: expect.stringContaining('older') });
  await succeed(folder, `${pull} --allow-older`);
});

test('diff --delta writes a small patch', async () => {
  const world = version(1)['world.dat'];
  const folder = tempFolder({ 'old/world.dat': world, 'new/world.dat': inserted(world, 9) });
  await succeed(folder, 'diff old new -o patch.jpak --delta --release 3');
  expect(statSync(join(folder, 'patch.jpak')).size).toBeLessThan(2000);
  expect((await succeed(folder, 'info patch.jpak --json')).json).toMatchObject({ release: 3 });
});

test.each([
  ['--part-size 8MB', 2, /512K, 8M/],
  ['--release 1.2', 2, /whole number/],
  ['--sign assets/a.txt', 1, /does not hold one/],
  ['--release 1 -o game.key', 1, /would be lost.*--force/],
])('pack %s is refused', async (flags, status, message) => {
  const folder = tempFolder({ 'assets/a.txt': 'a', 'game.key': `ed25519-secret:${'1'.repeat(64)}\r\n` });
  const result = await run(folder, `pack assets -o game.jpak ${flags}`);
  expect(result).toMatchObject({ status, stderr: expect.stringMatching(message) });
  expect(readdirSync(folder)).toEqual(['assets', 'game.key']);
});

test('a signed pack says its number and id, and --force lets pack and pull drop the signature', async () => {
  const folder = tempFolder({ 'assets/a.txt': 'a' });
  await run(folder, 'keygen --signing -o publisher.key');
  const signed = 'pack assets -o game.jpak --sign publisher.key';
  await run(folder, `${signed} --release 7 --id base`);
  expect((await run(folder, signed)).stdout).toContain('It is release 8 of "base".');
  await run(folder, 'pull game.jpak -o installed.jpak');
  for (const line of ['pack assets -o game.jpak', 'pull game.jpak -o installed.jpak']) {
    expect(await run(folder, line)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('is signed'),
    });
    expect((await run(folder, `${line} --force`)).status).toBe(0);
  }
});

test('a player chooses files, and rolls a release back', async () => {
  const folder = tempFolder({
    'assets/rules.lua': 'one',
    'assets/de/lines.txt': 'Hallo',
    'assets/fr/lines.txt': 'Salut',
  });
  const pack = 'pack assets -o site/game.jpak --part-size 64K --release';
  const pull = 'pull site/game.jpak -o game/base.jpak';
  const printed = async (line) => (await succeed(folder, line)).stdout;
  await succeed(folder, `${pack} 1`);
  await succeed(folder, `${pull} --exclude de --exclude fr --compact`);
  writeTree(join(folder, 'assets'), { 'rules.lua': 'two' });
  await succeed(folder, `${pack} 2`);
  await succeed(folder, pull);
  expect(await printed('info game/base.jpak')).toMatch(/partial.*1 file,/s);
  await succeed(folder, `${pull} --all-files`);
  expect(await printed('cat game/base.jpak de/lines.txt')).toBe('Hallo');

  await succeed(folder, 'rollback game/base.jpak');
  expect(await printed(pull)).toContain('(release 1)');
  expect(await printed('cat game/base.jpak rules.lua')).toBe('one');
  expect(await run(folder, 'rollback game/base.jpak')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/no earlier release/),
  });
});
