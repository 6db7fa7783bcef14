import { disk } from '#disk';
import { VfsError, quote } from '../../lib/errors.js';
import { fold } from '../../lib/paths/fold.js';
import { StoredEntry } from '../../lib/services/stored-entry.js';
import { type ReadOptions, chunksOf, withStream } from '../../lib/streams/virtual-stream.js';
import { AtomicOutput } from '../../io/disk/atomic-output.js';
import { call, unlessMissing } from '../../io/disk/file-system.js';
import { NewFolders } from '../../io/disk/new-folders.js';
import { syncFolder } from '../../io/disk/syncing.js';
import { sweepFolder, temporaryPathIn } from '../../io/disk/temporary-files.js';
import { type ExtractionPlan, type PlannedFile, failing, failingToMake } from './extract-plan.js';
import type { Reporter } from '../reporter.js';
import { steady } from '../input/steady-input.js';

const FILES_AT_A_TIME = 8;

/** Runs `task` on a few values at a time. After a failure it starts no more, and waits for those under way. */
async function forEachOf<T>(values: Iterable<T>, task: (value: T) => Promise<void>): Promise<void> {
  const queue = [...values].reverse();
  const failures: unknown[] = [];
  const work = async (): Promise<void> => {
    while (queue.length > 0 && failures.length === 0) {
      await task(queue.pop()!).catch((error) => failures.push(error));
    }
  };
  await Promise.all(Array.from({ length: FILES_AT_A_TIME }, work));
  if (failures.length > 0) throw failures[0];
}

/** Files whose names differ only in case or normalisation. A disk may take them for one, so they go in turn. */
export function groupTwins(files: readonly PlannedFile[]): PlannedFile[][] {
  const groups = new Map<string, PlannedFile[]>();
  for (const file of files) {
    const key = fold(file.target);
    if (!groups.get(key)?.push(file)) groups.set(key, [file]);
  }
  return [...groups.values()];
}

const inodeAt = (path: string): bigint | undefined =>
  unlessMissing(() => disk.fs.lstatSync(path, { bigint: true, throwIfNoEntry: false }))?.ino;

/** Another program may replace the file right after a look, so it is set aside and looked at again. */
async function takeBack(path: string, inode: bigint): Promise<void> {
  if (inodeAt(path) !== inode) return;
  const aside = temporaryPathIn(disk.path.dirname(path));
  disk.fs.renameSync(path, aside);
  if (inodeAt(aside) === inode) await call((done) => disk.fs.unlink(aside, done));
  else disk.fs.renameSync(aside, path);
}

/** Fails if the file would land on one that it was not meant to replace. */
function assertFree(file: PlannedFile, twins: readonly PlannedFile[]): void {
  const { item, target, replaces } = file;
  const twin = twins.slice(0, twins.indexOf(file)).findLast((earlier) => earlier.replaces === replaces);
  const isTaken = replaces === undefined ? inodeAt(target) !== undefined : twin;
  if (!isTaken) return;
  const reason = twin
    ? `this disk takes it for ${quote(twin.item.path)}. Extract each to a folder of its own`
    : `${quote(target)} has appeared in the meantime`;
  throw new VfsError('EEXIST', `Cannot extract ${quote(item.path)}: ${reason}.`, { path: item.path });
}

/** What an extraction has done so far, all of which it can take back until it replaces the first file. */
class Extraction {
  readonly #folders = new NewFolders(disk.fs);
  /** By path, the inodes of its new files. Another program may replace one, and that is then not for it to remove. */
  readonly #added = new Map<string, bigint>();
  /** Temporary files that have not been renamed. */
  readonly #staged = new Map<PlannedFile, AtomicOutput>();

  constructor(
    private readonly reporter: Reporter,
    private readonly signal: AbortSignal | undefined,
  ) {}

  async run({ folders, files, force }: ExtractionPlan): Promise<void> {
    for (const folder of folders) await this.#prepare(folder);
    const write = async (twins: PlannedFile[], reading: ReadOptions): Promise<void> => {
      const isAlone = twins.length === 1;
      for (const file of twins) {
        await this.#stage(file, isAlone && !force, reading);
        // With force, a file may yet come from elsewhere, and replacing that could not be undone.
        if (isAlone && force) continue;
        assertFree(file, twins);
        if (file.replaces === undefined) await this.#commit(file);
      }
    };
    await StoredEntry.visitAll(groupTwins(files), ([file]) => file.item.stored, write, {
      signal: this.signal,
    });
    this.signal?.throwIfAborted();
    const fresh = [...this.#staged.keys()].filter((file) => file.replaces === undefined);
    await forEachOf(fresh, (file) => this.#commit(file));
    await forEachOf(this.#staged.keys(), (file) => this.#commit(file));
    // Another extraction that failed may have taken an empty folder away, which it had made first.
    for (const folder of folders) await this.#folders.make(folder);
    const named = [...files.map(({ target }) => target), ...this.#folders.made];
    await forEachOf(new Set(named.map((path) => disk.path.dirname(path))), (folder) =>
      syncFolder(disk.fs, folder),
    );
  }

  async undo(reason: unknown): Promise<void> {
    await forEachOf(this.#staged.values(), (output) => output.abort(reason));
    await forEachOf(this.#added, ([path, inode]) => takeBack(path, inode).catch(() => {}));
    await this.#folders.undo();
  }

  async #prepare(folder: string): Promise<void> {
    this.signal?.throwIfAborted();
    await sweepFolder(disk.fs, folder);
    await this.#folders.make(folder).catch(failingToMake(folder));
  }

  async #stage(file: PlannedFile, exclusive: boolean, reading: ReadOptions): Promise<void> {
    const output = new AtomicOutput(disk.fs, file.target, 'copy', exclusive);
    this.#staged.set(file, output);
    await withStream(steady(file.item).open(), async (stream) => {
      for await (const chunk of chunksOf(stream, reading)) {
        await output.write(chunk).catch(failing(file));
        this.reporter.advance(file.item, chunk.length);
      }
    });
    await output.stage().catch(failing(file));
  }

  async #commit(file: PlannedFile): Promise<void> {
    const output = this.#staged.get(file)!;
    const inode = inodeAt(file.target) === undefined ? output.inode : undefined;
    await output.close().catch(failing(file));
    if (inode !== undefined) this.#added.set(file.target, inode);
    this.#staged.delete(file);
  }
}

/** Carries out a plan. Old files are replaced last, once all new bytes are on disk, so a failure can be undone. */
export async function writeExtraction(
  plan: ExtractionPlan,
  reporter: Reporter,
  signal: AbortSignal | undefined,
): Promise<void> {
  const extraction = new Extraction(reporter, signal);
  try {
    await extraction.run(plan);
  } catch (error) {
    await extraction.undo(error);
    throw error;
  }
}
