import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openProject, openStorage, versionOf } from '../../index.js';
import { contentsOf, failureOf, packed, tempFolder } from '../support/trees.js';

beforeEach(() => (process.env.JADE_VFS_CACHE = tempFolder()));
afterAll(() => delete process.env.JADE_VFS_CACHE);

const text = (bytes) => Buffer.from(bytes).toString();
const importerOf = (fields) => ({ id: 'test', label: 'Test', version: 1, endings: ['.txt'], ...fields });

const opened = [];
afterEach(() => Promise.all(opened.splice(0).map(({ source }) => source.close())));

async function open(folder, importers, options = {}) {
  const project = { version: 1, inputs: [folder], imports: importers.map(({ id }) => id) };
  opened.push(await openProject(project as never, { plugins: [{ importers }], ...options }));
  return opened.at(-1);
}

/** Joins the files of each folder. It leaves those named `alone`, and fails on those that say `bad`. */
function joiner(converted = []) {
  const stepOf = (folder, files) => ({
    files,
    async convert() {
      converted.push(folder);
      const texts = await Promise.all(files.map(async (file) => text(await file.read())));
      files.forEach((file, at) => texts[at] === 'bad' && file.fail(new Error('It is bad.')));
      return { [`${folder}.all`]: texts.join('+') };
    },
  });
  return importerOf({
    id: 'join',
    plan(files) {
      const taken = files.filter(({ name }) => name !== 'alone');
      const folders = [...new Set(taken.map(({ path }) => path[0]))];
      const steps = folders.map((folder) =>
        stepOf(
          folder,
          taken.filter(({ path }) => path[0] === folder),
        ),
      );
      return [...steps, { files: [], key: folders, convert: () => ({ list: folders.join() }) }];
    },
  });
}

describe('an importer with a plan', () => {
  const FILES = { 'a/1.txt': 'one', 'a/2.txt': 'two', 'b/3.txt': 'three' };

  test('it makes files of several, and the project says what each source makes', async () => {
    const { source, imported, originOf, leftOut } = await open(tempFolder(FILES), [joiner()]);
    expect(contentsOf(source)).toEqual({ 'a.all': 'one+two', 'b.all': 'three', list: 'a,b' });
    expect(imported[0]).toEqual({
      ...{ rule: 0, type: 'join', cached: false },
      from: [
        { path: 'a/1.txt', size: 3 },
        { path: 'a/2.txt', size: 3 },
      ],
      made: [{ path: 'a.all', size: 7 }],
    });
    expect(originOf('a.all').importedFrom).toBe('a/1.txt');
    expect(leftOut('a').map(({ path }) => path)).toEqual(['a/1.txt', 'a/2.txt']);
  });

  test('an edit converts only its step, and only that result gets a new version', async () => {
    const [folder, converted] = [tempFolder(FILES), []];
    const before = await open(folder, [joiner(converted)]);
    writeFileSync(join(folder, 'a/2.txt'), 'TWO');
    const after = await open(folder, [joiner(converted)]);
    expect(converted.sort()).toEqual(['a', 'a', 'b']);
    expect(after.imported.map(({ cached }) => cached)).toEqual([false, true, true]);
    const changed = after.source
      .getFiles()
      .filter((path) => versionOf(before.source, path) !== versionOf(after.source, path));
    expect(changed).toEqual(['a.all']);
  });

  test('what an importer leaves goes to the next rule', async () => {
    const convert = ({ name, bytes }) => (text(bytes) === 'stay' ? null : { [`${name}.out`]: bytes });
    const folder = tempFolder({ 'a/1.txt': 'one', 'a/alone.txt': 'go', 'b/alone.txt': 'stay' });
    const { source } = await open(folder, [joiner(), importerOf({ convert })]);
    expect(contentsOf(source)).toEqual({
      'a.all': 'one',
      'a/alone.out': 'go',
      'b/alone.txt': 'stay',
      list: 'a',
    });
  });

  test('a file that `pack` excludes is not joined with the others', async () => {
    const root = tempFolder({ 'art/a/1.txt': 'one', 'art/a/secret.txt': 'spoiler' });
    writeFileSync(join(root, 'game.json'), '{ "version": 1, "inputs": ["art"], "imports": ["join"] }');
    const options = { plugins: [{ importers: [joiner()] }], exclude: 'secret.*' };
    const archive = await openStorage(await packed(join(root, 'game.json'), options));
    expect(contentsOf(archive)).toEqual({ 'a.all': 'one', list: 'a' });
  });

  test('every file at fault is named, and with `lenient` the other steps still count', async () => {
    const folder = tempFolder({ ...FILES, 'a/4.txt': 'bad', 'a/5.txt': 'bad', 'c/6.txt': 'bad' });
    const error = await failureOf(() => open(folder, [joiner()]));
    expect(error.code).toBe('ERR_VFS_IMPORT');
    expect(error.message).toBe(
      '3 imports fail. The importer "join" fails on "a/4.txt", "a/5.txt", "c/6.txt": it is bad.',
    );
    expect(error.cause.errors.map(({ path }) => path)).toEqual(['a/4.txt', 'a/5.txt', 'c/6.txt']);
    const { source, imported } = await open(folder, [joiner()], { lenient: true });
    expect(imported.filter((result) => result.error)).toHaveLength(3);
    expect(contentsOf(source)).toMatchObject({ 'a/1.txt': 'one', 'b.all': 'three' });
  });

  test.each([
    ['no list', () => ({}), /must return a list of steps/],
    ['a file twice', (files) => [1, 2].map(() => ({ files, convert: () => ({}) })), /"a\/1.txt" twice/],
  ])('a plan with %s is refused', async (_, plan, message) => {
    await expect(open(tempFolder(FILES), [importerOf({ plan })])).rejects.toThrow(message);
  });
});

describe('importing', () => {
  const copy = ({ name, bytes }) => ({ [`${name}.out`]: bytes });
  const SIX = Object.fromEntries([...'abcdef'].map((name) => [`${name}.txt`, name.repeat(10)]));

  test('files are converted side by side, with progress', async () => {
    let [running, most] = [0, 0];
    const convert = async (input) => {
      most = Math.max(most, ++running);
      await sleep(100);
      running--;
      return copy(input);
    };
    const reports = [];
    await open(tempFolder(SIX), [importerOf({ convert })], { onProgress: (report) => reports.push(report) });
    expect(most).toBeGreaterThan(1);
    expect(reports.map(({ phase, loaded, total }) => [phase, loaded, total])).toEqual(
      [0, 10, 20, 30, 40, 50, 60].map((loaded) => ['importing', loaded, 60]),
    );
  });

  test('a cancelled import keeps what it has finished', async () => {
    const [folder, stop, importer] = [tempFolder(SIX), new AbortController(), importerOf({ convert: copy })];
    const onProgress = ({ loaded }) => loaded > 0 && stop.abort(new Error('Stop.'));
    await expect(open(folder, [importer], { signal: stop.signal, onProgress })).rejects.toThrow(/^Stop\.$/);
    const { source, imported } = await open(folder, [importer]);
    expect(source.getFiles()).toHaveLength(6);
    expect(imported.some(({ cached }) => cached)).toBe(true);
  });

  test.each([1, undefined])('with the version %s, results are read from the disk', async (version) => {
    const { source } = await open(tempFolder(SIX), [importerOf({ version, convert: copy })]);
    expect(await source.readFile('a.out', 'utf8')).toBe('aaaaaaaaaa');
    rmSync(join(process.env.JADE_VFS_CACHE, 'imports'), { recursive: true });
    await expect(source.readFile('a.out')).rejects.toThrow(/cache of imported files was deleted/);
  });

  test('two builds at once share the cache', async () => {
    const [folder, importer] = [tempFolder(SIX), importerOf({ convert: copy })];
    const both = await Promise.all([open(folder, [importer]), open(folder, [importer])]);
    for (const { source } of both) expect(contentsOf(source)['f.out']).toBe('ffffffffff');
    expect(readdirSync(join(process.env.JADE_VFS_CACHE, 'imports')).join()).not.toContain('jade-tmp');
  });

  test('where the cache cannot be written, results stay in memory up to a limit', async () => {
    process.env.JADE_VFS_CACHE = join(tempFolder({ file: '' }), 'file');
    const [folder, importer, onWarning] = [tempFolder(SIX), importerOf({ convert: copy }), jest.fn()];
    const { source } = await open(folder, [importer], { onWarning });
    expect([contentsOf(source)['a.out'], onWarning.mock.calls.length]).toEqual(['aaaaaaaaaa', 1]);
    const error = await failureOf(() => open(folder, [importer], { limits: { heldSize: 59 } }));
    expect(error.code).toBe('ERR_VFS_LIMIT');
  });
});
