import { type FileSource, withLock, writeAtOnce } from '../index.js';
import { codeOf, concat, quote, withStream } from '../lib/services/conformance.js';
import { demand, demandBytes } from './findings.js';
import { letters, noise } from './sample-bytes.js';

/** `path` holds `old` when the rule begins. */
export type WriteRule = (source: FileSource, path: string, old: Uint8Array) => Promise<void>;

export const holds = async (source: FileSource, path: string, expected: Uint8Array): Promise<void> =>
  demandBytes(await source.readFile(path), expected, 'reading it');

const beside = (path: string, name: string): string => `${path}/../${name}`;

/** False if the source says that it cannot do this, which it may. */
async function isSupported(call: Promise<void>): Promise<boolean> {
  try {
    await call;
    return true;
  } catch (error) {
    if (codeOf(error) === 'ERR_VFS_UNSUPPORTED') return false;
    throw error;
  }
}

function demandNames(source: FileSource, folder: string, ...expected: string[]): void {
  const names = source.list(folder).map(({ name }) => name);
  demand(
    names.join('/') === expected.join('/'),
    `its folder lists ${names.map(quote).join(', ') || 'nothing'}`,
  );
}

/** For appending, copying, renaming and removing whole folders. */
export const CHANGE_RULES: Record<string, WriteRule> = {
  'An append keeps the earlier bytes, and makes a missing file': async (source, path, old) => {
    const added = [noise(70_000), noise(0), letters(10)];
    await Promise.all(added.map((bytes) => source.appendFile(path, bytes)));
    await holds(source, path, concat([old, ...added]));
    demand(source.stat(path)?.size === old.length + 70_010, `stat gives the size ${source.stat(path)?.size}`);
    await source.appendFile(beside(path, 'logs/new.bin'), old);
    await holds(source, beside(path, 'logs/new.bin'), old);
  },

  'An open stream keeps its bytes when the file grows': (source, path, old) =>
    withStream(source.open(path), async (stream) => {
      await source.appendFile(path, noise(100));
      demandBytes(await stream.read(), old, 'the stream');
    }),

  'The flag "wx" makes a file, and replaces none': async (source, path, old) => {
    const write = (target: string): Promise<void> => source.writeFile(target, letters(10), { flag: 'wx' });
    const code = await write(path).then(() => 'no error', codeOf);
    demand(code === 'EEXIST', `it gives ${code}`);
    await holds(source, path, old);
    await write(beside(path, 'new.bin'));
    await holds(source, beside(path, 'new.bin'), letters(10));
  },

  'A copy has the same bytes, and is a file of its own': async (source, path, old) => {
    await source.copy(path, beside(path, 'copy.bin'));
    await source.appendFile(path, letters(10));
    await holds(source, beside(path, 'copy.bin'), old);
  },

  'A linked copy keeps its bytes when the original is replaced': async (source, path, old) => {
    await source.copy(path, beside(path, 'kept/copy.bin'), { link: true });
    await source.writeFile(path, letters(10));
    await holds(source, beside(path, 'kept/copy.bin'), old);
  },

  'A write at once replaces a file, makes its parents, and wins over a pending write': async (
    source,
    path,
    old,
  ) => {
    const write = async (target: string): Promise<void> => writeAtOnce(source, target, old);
    if (!(await isSupported(write(beside(path, 'deep/er.bin'))))) return;
    await holds(source, beside(path, 'deep/er.bin'), old);
    await Promise.all([source.writeFile(path, letters(10)), write(path)]);
    await holds(source, path, old);
  },

  'A lock passes on the result of its task, and is free after a failure': async (source, path) => {
    const failure = new Error('The task failed.');
    const thrown = await withLock(source, path, () => Promise.reject(failure)).catch((error) => error);
    demand(thrown === failure, "the task's error is lost");
    demand((await withLock(source, path, () => 7)) === 7, "the task's result is lost");
    demandNames(source, `${path}/..`, 'file.bin');
  },

  'A rename moves a file, makes its parents, and replaces a file': async (source, path, old) => {
    await source.writeFile(beside(path, 'other.bin'), letters(10));
    await source.rename(path, beside(path, 'deep/er.bin'));
    await source.rename(beside(path, 'deep/er.bin'), beside(path, 'other.bin'));
    await holds(source, beside(path, 'other.bin'), old);
    demand(!source.exists(path) && !source.exists(beside(path, 'deep/er.bin')), 'the old name still exists');
  },

  'A rename may change only the letter case': async (source, path, old) => {
    const isRenamed = await isSupported(source.rename(path, beside(path, 'FILE.bin')));
    await holds(source, path, old);
    demandNames(source, `${path}/..`, isRenamed ? 'FILE.bin' : 'file.bin');
  },

  'A rename moves a folder with all that is in it': async (source, path, old) => {
    await source.writeFile(beside(path, 'from/deep/er.bin'), old);
    if (!(await isSupported(source.rename(beside(path, 'from'), beside(path, 'to'))))) return;
    await holds(source, beside(path, 'to/deep/er.bin'), old);
    demandNames(source, `${path}/..`, 'file.bin', 'to');
  },

  'A recursive removal takes a whole folder, and nothing beside it': async (source, path, old) => {
    for (const name of ['file/a.bin', 'file/deep/er.bin']) await source.writeFile(beside(path, name), old);
    await source.remove(beside(path, 'file'), { recursive: true });
    demand(!source.exists(beside(path, 'file/deep/er.bin')), 'a file in it still exists');
    demandNames(source, `${path}/..`, 'file.bin');
  },
};
