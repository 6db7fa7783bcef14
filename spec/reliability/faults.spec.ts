// Real faults in the middle of real processes. After each, the folder must be exactly as it was.
import {
  chmodSync,
  cpSync,
  lchownSync,
  readFileSync,
  readdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { createHash } from 'node:crypto';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { HardDiskSource, MemorySource, diff, extract, openStorage, pack } from '../../index.js';
import { BIN, ROOT, start, watch } from '../cli/command-line.js';
import { expectBytes, failureOf, noise, tempFolder, until, writeTree } from '../support/trees.js';

const describeOnPosix = process.platform === 'win32' ? describe.skip : describe;
const LARGE = noise(3 * 2 ** 20);

/** Every name below a folder, hidden ones and empty folders too, with a hash of each file. */
function stateOf(folder) {
  const entries = readdirSync(folder, { withFileTypes: true }).map((entry) => {
    const path = join(folder, entry.name);
    return [
      entry.name,
      entry.isDirectory() ? stateOf(path) : createHash('sha1').update(readFileSync(path)).digest('hex'),
    ];
  });
  return Object.fromEntries(entries);
}

const template = tempFolder({
  'in/a': 'new a',
  'in/deep/er/b': 'new b',
  'in/large': LARGE,
  'in/z.late': 'new z',
  'v1/a': 'old a',
  'out/a': 'my a',
  'out/large': 'my large',
  'out/z.late': 'my z',
});
beforeAll(async () => {
  await pack(join(template, 'in'), join(template, 'in.jpak'));
  await pack(join(template, 'v1'), join(template, 'out/old.jpak'));
});

function workplace() {
  const folder = tempFolder();
  cpSync(template, folder, { recursive: true });
  return folder;
}

const WRITING_COMMANDS = [
  'pack in -o out/old.jpak',
  'pack in -o out/old.jpak --update',
  'pack in -o out/new/folder/game.zip --format zip',
  'diff v1 in -o out/old.jpak --force',
  'extract in.jpak -o out --force',
  'extract in.jpak -o out/new/folder',
];

describeOnPosix('when the disk takes no more', () => {
  /** The system cuts the write that crosses this limit short and fails the next, as a full disk does. */
  const runLimited = (folder, blocks, args) =>
    watch('sh', ['-c', `ulimit -f ${blocks} && exec "$@"`, 'sh', process.execPath, ...args], folder).ended;

  test.each([...WRITING_COMMANDS.map((line) => [line, 1500]), ['keygen -o out/game.key', 0]])(
    '"%s" says so and changes nothing',
    async (line, blocks) => {
      const folder = workplace();
      const { status, stderr, json } = await runLimited(folder, blocks, [BIN, ...line.split(' '), '--json']);
      expect([status, json.error.code]).toEqual([1, 'EFBIG']);
      expect(stderr).toMatch(/^error: Cannot write ".*out\/.*large.*\n$/);
      expect(stateOf(folder)).toEqual(stateOf(template));
    },
  );

  test('writeFile says so and changes nothing', async () => {
    const folder = workplace();
    const script = `
      const saves = new (require(${JSON.stringify(join(ROOT, 'dist/cjs/index.js'))}).HardDiskSource)('out', { writable: true });
      for (const path of ['a', 'new/one', 'other/folder/two'])
        saves.writeFile(path, Buffer.alloc(3e6)).catch((error) => console.log(error.code, error.path));`;
    const { stdout } = await runLimited(folder, 1500, ['-e', script]);
    expect(stdout.trim().split('\n').sort()).toEqual(['EFBIG a', 'EFBIG new/one', 'EFBIG other/folder/two']);
    expect(stateOf(folder)).toEqual(stateOf(template));
  });
});

describeOnPosix('when permission is denied', () => {
  const NOBODY = 65534;
  const isRoot = process.getuid?.() === 0;
  /** Root may do anything, so it becomes another user, as soon as the program has started. */
  const BECOME_NOBODY = `process.setgid(${NOBODY}); process.setuid(${NOBODY});`;

  function giveToNobody(folder) {
    for (const name of ['', ...readdirSync(folder, { recursive: true })])
      lchownSync(join(folder, name), NOBODY, NOBODY);
  }

  /** That user may be unable to read the checkout, so it gets a copy of the package and its dependencies. */
  const installed = tempFolder({ 'user.mjs': `${isRoot ? BECOME_NOBODY : ''} export const filters = [];` });
  beforeAll(() => {
    const { packages } = JSON.parse(readFileSync(join(ROOT, 'package-lock.json'), 'utf8'));
    const dependencies = Object.keys(packages).filter((path) => path && !packages[path].dev);
    for (const path of ['package.json', 'dist/esm', ...dependencies])
      cpSync(join(ROOT, path), join(installed, path), { recursive: true });
    if (isRoot) giveToNobody(installed);
  });

  async function runDenied(line, path, mode) {
    const folder = workplace();
    if (isRoot) giveToNobody(folder);
    chmodSync(join(folder, path), mode);
    const args = [...line.split(' '), '--json', '--plugin', join(installed, 'user.mjs')];
    const { status, json } = await watch(
      process.execPath,
      [join(installed, relative(ROOT, BIN)), ...args],
      folder,
    ).ended;
    chmodSync(join(folder, path), 0o755);
    expect([status, json.error?.code]).toEqual([1, 'EACCES']);
    expect(stateOf(folder)).toEqual(stateOf(template));
    return json.error.message;
  }

  test.each(WRITING_COMMANDS)('"%s" names the folder that it may not write in', async (line) => {
    expect(await runDenied(line, 'out', 0o555)).toMatch(/: permission to write in ".*\/out" is denied/);
  });

  test.each([
    ['pack in -o out/old.jpak', 'in/z.late'],
    ['pack in -o out/old.jpak', 'in/deep'],
    ['pack in -o out/old.jpak', 'out'],
    ['pack in -o out/old.jpak --update', 'out/old.jpak'],
    ['diff v1 in -o out/old.jpak --force', 'in/z.late'],
    ['extract in -o out --force', 'in/z.late'],
    ['extract in.jpak -o out --force', 'in.jpak'],
    ['extract in.jpak -o out --force', 'out'],
  ])('"%s" names %s, which it may not read', async (line, path) => {
    const message = await runDenied(line, path, 0);
    expect(message).toMatch(/permission.* denied/);
    expect(message).toContain(path);
  });
});

describeOnPosix('when it is interrupted', () => {
  /** A filter and a source that hold a file back until the signal has come, so that the command is caught midway. */
  const holdingPlugin = (signal) => `
    import { MemorySource } from ${JSON.stringify(pathToFileURL(join(ROOT, 'dist/esm/index.js')))};
    const signalled = new Promise((resolve) => process.once('${signal}', resolve));
    setInterval(() => {}, 1000);
    export const filters = [{ id: 'hold', label: 'Hold', create: () => ({
      id: 'hold',
      applyForRead: (input) => input,
      applyForWrite: (output) => ({
        write: (chunk) => (chunk.length > 0 ? signalled : Promise.resolve()).then(() => output.write(chunk)),
        close: () => output.close(),
        abort: (reason) => output.abort(reason),
      }),
    }) }];
    class Held extends MemorySource {
      openFound(file) {
        const stream = super.openFound(file);
        return { size: stream.size, read: (...range) => signalled.then(() => stream.read(...range)), async close() {} };
      }
    }
    export const sources = [{ id: 'Held', label: 'Held', create: async () => new Held({ 'z.late': 'held' }) }];`;

  test.each([
    ['SIGINT', 'pack in -o out/old.jpak --rule *.late=hold'],
    ['SIGTERM', 'pack in -o out/old.jpak --update --rule *.late=hold'],
    ['SIGHUP', 'diff v1 in -o out/new/patch.jpak --rule *.late=hold'],
    ['SIGINT', 'extract held.xml -o out --force'],
    ['SIGTERM', 'extract held.xml -o out/new/folder'],
  ])('by %s, "%s" dies of it and changes nothing', async (signal, line) => {
    const folder = writeTree(workplace(), {
      'hold.mjs': holdingPlugin(signal),
      'held.xml': '<VFS><FilesSource Type="Held"/><FilesSource Type="Storage" Path="in.jpak"/></VFS>',
    });
    const out = join(folder, 'out');
    const { child, ended } = start(folder, `${line} --plugin hold.mjs`);
    const isLarge = (name) => statSync(join(out, name), { throwIfNoEntry: false })?.size > 2 ** 19;
    await until(() => child.exitCode !== null || readdirSync(out, { recursive: true }).some(isLarge));
    child.kill(signal);
    expect(await ended).toMatchObject({ signal, stdout: '', stderr: 'error: Interrupted.\n' });
    expect(stateOf(out)).toEqual(stateOf(join(template, 'out')));
  });
});

describe('when an input changes', () => {
  const CHANGES = [
    ['vanishes', (path) => rmSync(path), 'ENOENT'],
    ['grows', (path) => writeFileSync(path, 'longer than it was'), 'ERR_VFS_CHANGED'],
    ['is rewritten at the same size', (path) => writeFileSync(path, 'NEW Z'), 'ERR_VFS_CHANGED'],
  ];

  /** A progress listener that acts once, when it first hears of the file. */
  function atFirst(file, act) {
    let done = false;
    return ({ path }) => {
      if (path === file && !done) act();
      done ||= path === file;
    };
  }

  test.each(CHANGES)('a file that %s after diff has compared it fails the patch', async (_, change, code) => {
    const folder = workplace();
    const onProgress = atFirst('z.late', () => change(join(folder, 'in/z.late')));
    const [older, newer, patch] = ['v1', 'in', 'out/old.jpak'].map((path) => join(folder, path));
    await expect(diff(older, newer, patch, { onProgress, force: true })).rejects.toMatchObject({
      code,
      path: 'z.late',
    });
    expect(stateOf(join(folder, 'out'))).toEqual(stateOf(join(template, 'out')));
  });

  test.each([
    ['shrinks', (path) => writeFileSync(path, ''), 'ERR_VFS_CHANGED'],
    ['is rewritten at the same size', (path) => writeFileSync(path, LARGE.toReversed()), 'ERR_VFS_CHANGED'],
  ])('a file that %s while extract reads it fails the extraction', async (_, change, code) => {
    const folder = workplace();
    const options = { force: true, onProgress: atFirst('large', () => change(join(folder, 'in/large'))) };
    await expect(extract(join(folder, 'in'), join(folder, 'out'), options)).rejects.toMatchObject({
      code,
      path: 'large',
    });
    expect(stateOf(join(folder, 'out'))).toEqual(stateOf(join(template, 'out')));
  });

  test.each(['jpak', 'zip', 'tofupak'])(
    'a %s never gets half of one version of a file and half of the next',
    async (format) => {
      const [before, after] = [1, 2].map((byte) => Buffer.alloc(20 * 2 ** 20, byte));
      const folder = tempFolder({ 'in/large': before });
      const onProgress = atFirst('large', () => writeFileSync(join(folder, 'in/large'), after));
      const failure = await pack(join(folder, 'in'), join(folder, 'game'), { format, onProgress }).then(
        () => undefined,
        (error) => error,
      );
      if (failure) return expect([failure.code, readdirSync(folder)]).toEqual(['ERR_VFS_CHANGED', ['in']]);
      const archive = await openStorage(join(folder, 'game'));
      const bytes = await archive.readFile('large').finally(() => archive.close());
      expectBytes(bytes, bytes[0] === 1 ? before : after);
    },
  );

  test('a file that another program makes during extract is kept', async () => {
    const out = tempFolder();
    const onProgress = atFirst('notes', () => writeTree(out, { notes: 'mine' }));
    const error = await failureOf(() =>
      extract(new MemorySource({ a: 'a', notes: 'theirs' }), out, { onProgress }),
    );
    expect(error).toMatchObject({ code: 'EEXIST', message: expect.stringContaining('in the meantime') });
    expect([readdirSync(out), readFileSync(join(out, 'notes'), 'utf8')]).toEqual([['notes'], 'mine']);
  });

  test('a folder that is removed under an unfinished write is named', async () => {
    const folder = tempFolder();
    const output = new HardDiskSource(folder, { writable: true }).openWrite('slots/1');
    await output.write(LARGE);
    rmSync(join(folder, 'slots'), { recursive: true });
    await expect(output.close()).rejects.toMatchObject({
      code: 'ENOENT',
      message: expect.stringMatching(/slots", or .* is gone/),
    });
  });
});
