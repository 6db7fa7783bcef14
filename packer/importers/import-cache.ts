// Results of importers on disk, a file for each step: the SHA-256 of the rest in hexadecimal, a line of JSON with the
// path, size and hash of each file, and then their contents.
import { digest } from '#digest';
import { disk } from '#disk';
import { runtime } from '#runtime';
import { type Bytes, encodeText } from '../../lib/bytes/bytes.js';
import { messageOf, quote } from '../../lib/errors.js';
import { type Limits, enforceLimit } from '../../lib/limits.js';
import type { Warning } from '../../lib/source-values.js';
import { stampOf } from '../../io/disk/file-stream.js';
import { sweepFolder, temporaryPathIn } from '../../io/disk/temporary-files.js';

/** A file that an importer made. */
export interface MadeFile {
  path: string;
  size: number;
  hash: string;
  /** Its bytes, where there is no cache. */
  place: { file: string; offset: number } | Bytes;
}

/** `null` says that the importer left its input as it is. */
export type StepResult = MadeFile[] | null;

type Row = [path: string, size: number, hash: string];

const DAY_MS = 24 * 3600 * 1000;
const UNUSED_FOR_MS = 30 * DAY_MS;
const HASH_LENGTH = 64;

/** The results that this process has checked or written, by file. Opening a project again does not read them again. */
const checked = new Map<string, { stamp: string; result: StepResult }>();

/** By cache folder: where results lie that serve only this process. */
const ownFolders = new Map<string, string>();
const swept = new Set<string>();

function defaultFolder(): string | undefined {
  const setting = (name: string): string | undefined => runtime.environmentVariable(name) || undefined;
  const home = setting('HOME');
  const caches =
    setting('XDG_CACHE_HOME') ?? setting('LOCALAPPDATA') ?? (home && disk.path.join(home, '.cache'));
  return setting('JADE_VFS_CACHE') ?? (caches && disk.path.join(caches, 'jade-vfs'));
}

function ownFolderIn(folder: string): string {
  if (ownFolders.size === 0)
    process.once('exit', () => {
      for (const own of ownFolders.values()) {
        try {
          disk.fs.rmSync(own, { recursive: true, force: true });
        } catch {
          // A later process sweeps it away.
        }
      }
    });
  if (!ownFolders.has(folder)) ownFolders.set(folder, temporaryPathIn(folder));
  return ownFolders.get(folder)!;
}

async function sweep(folder: string): Promise<void> {
  const { fs } = disk;
  await sweepFolder(fs, folder);
  for (const name of fs.readdirSync(folder).filter((entry) => /^[\da-f]{64}$/.test(entry))) {
    const path = disk.path.join(folder, name);
    const used = fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - used > UNUSED_FOR_MS) fs.rmSync(path, { force: true });
  }
}

function resultIn(file: string, rows: Row[] | null, start: number): StepResult {
  let end = start;
  const madeOf = ([path, size, hash]: Row): MadeFile => {
    end += size;
    return { path, size, hash, place: { file, offset: end - size } };
  };
  return rows && rows.map(madeOf);
}

async function readResult(file: string): Promise<StepResult | undefined> {
  const bytes = await disk.fs.promises.readFile(file);
  if (bytes.toString('latin1', 0, HASH_LENGTH) !== (await digest.sha256(bytes.subarray(HASH_LENGTH))))
    return undefined;
  const start = bytes.indexOf('\n') + 1;
  return resultIn(file, JSON.parse(bytes.toString('utf8', HASH_LENGTH, start)), start);
}

/** It is not synced: what a power cut damages counts as absent. */
async function writeResult(file: string, rows: Row[] | null, contents: Bytes[]): Promise<StepResult> {
  const { fs, path } = disk;
  const line = encodeText(`${JSON.stringify(rows)}\n`);
  const hasher = await digest.createSha256();
  for (const part of [line, ...contents]) hasher.update(part);
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const temporary = temporaryPathIn(path.dirname(file));
  try {
    await fs.promises.writeFile(temporary, [hasher.finish(), line, ...contents]);
    fs.renameSync(temporary, file);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    // Windows does not replace a file that another build is reading. That build has made the same.
    const theirs = await readResult(file).catch(() => undefined);
    if (theirs === undefined) throw error;
    return theirs;
  }
  return resultIn(file, rows, HASH_LENGTH + line.length);
}

/** Names a step's result. One that is not `isLasting` serves only this process. */
export interface ResultKey {
  hash: string;
  isLasting: boolean;
}

/** Keeps what importers make out of memory, and for the next time. A result that is damaged counts as absent. */
export class ImportCache {
  readonly folder: string | undefined;
  #isWritable = true;
  #heldSize = 0;

  constructor(
    private readonly limits: Limits,
    private readonly onWarning?: (warning: Warning) => void,
  ) {
    const folder = defaultFolder();
    this.folder = folder && disk.path.resolve(folder, 'imports');
  }

  async get(key: ResultKey): Promise<StepResult | undefined> {
    const result = await this.#read(key);
    // Whether a project builds must not depend on what is cached.
    enforceLimit(this.limits, 'heldSize', result?.reduce((total, { size }) => total + size, 0) ?? 0);
    return result;
  }

  async #read(key: ResultKey): Promise<StepResult | undefined> {
    if (!this.folder) return undefined;
    const file = this.#fileOf(key);
    try {
      const stats = disk.fs.statSync(file, { throwIfNoEntry: false });
      if (!stats) return undefined;
      const known = checked.get(file);
      const result = known?.stamp === stampOf(stats) ? known.result : await readResult(file);
      if (result === undefined) return undefined;
      if (Date.now() - stats.mtimeMs > DAY_MS)
        await disk.fs.promises.utimes(file, new Date(), new Date()).catch(() => {});
      checked.set(file, { stamp: stampOf(stats), result });
      return result;
    } catch {
      return undefined;
    }
  }

  /** Where the cache cannot be written, results stay in memory. */
  async put(key: ResultKey, files: [path: string, bytes: Bytes][] | null): Promise<StepResult> {
    const contents = files?.map(([, bytes]) => bytes) ?? [];
    const size = contents.reduce((total, { length }) => total + length, 0);
    enforceLimit(this.limits, 'heldSize', size);
    const rowOf = async ([path, bytes]: [string, Bytes]): Promise<Row> => [
      path,
      bytes.length,
      await digest.sha256(bytes),
    ];
    const rows = files && (await Promise.all(files.map(rowOf)));
    const written = await this.#write(key, rows, contents);
    if (written !== undefined) return written;
    enforceLimit(this.limits, 'heldSize', (this.#heldSize += size));
    return rows && rows.map(([path, size, hash], at) => ({ path, size, hash, place: contents[at] }));
  }

  async #write(key: ResultKey, rows: Row[] | null, contents: Bytes[]): Promise<StepResult | undefined> {
    const { folder } = this;
    if (!folder || !this.#isWritable) return undefined;
    try {
      const file = this.#fileOf(key);
      const result = await writeResult(file, rows, contents);
      checked.set(file, { stamp: stampOf(disk.fs.statSync(file)), result });
      return result;
    } catch (error) {
      const advice = 'Set JADE_VFS_CACHE to another folder.';
      const message = `Imported files cannot be kept in ${quote(folder)} (${messageOf(error)}). ${advice}`;
      if (this.#isWritable) this.onWarning?.({ message });
      this.#isWritable = false;
      return undefined;
    }
  }

  /** Removes old results, once in a process. It comes last, when those in use have been marked as used. */
  async tidy(): Promise<void> {
    const { folder } = this;
    if (!folder || swept.has(folder)) return;
    swept.add(folder);
    await sweep(folder).catch(() => {});
  }

  #fileOf({ hash, isLasting }: ResultKey): string {
    return disk.path.join(isLasting ? this.folder! : ownFolderIn(this.folder!), hash);
  }
}
