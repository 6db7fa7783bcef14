import { disk } from '#disk';
import { withDirectCalls } from '../../io/disk/direct-calls.js';
import { type Fs, call } from '../../io/disk/file-system.js';
import { NewFolders } from '../../io/disk/new-folders.js';
import { replaceFile } from '../../io/disk/replace-file.js';
import { closeSynced, syncFile, syncFolder, writeAll } from '../../io/disk/syncing.js';
import { removeTemporary, sweepFolder, temporaryPathIn } from '../../io/disk/temporary-files.js';
import { writeFailure } from '../../io/disk/write-failure.js';
import { StoredEntry } from '../../lib/services/stored-entry.js';
import { type ReadOptions, chunksOf, withStream } from '../../lib/streams/virtual-stream.js';
import { Gate } from '../../lib/tasks/gate.js';
import { steady } from '../input/steady-input.js';
import type { Reporter } from '../reporter.js';
import { type ExtractionPlan, type PlannedFile, exists, failing, failingToMake } from './extract-plan.js';

const FOLDERS_AT_A_TIME = 8;

/**
 * An extraction into a folder that does not exist. The tree is written under a temporary name and renamed once, which
 * spares each file a temporary name of its own.
 */
export class NewTree {
  readonly #fs: Fs = withDirectCalls(disk.fs);
  readonly #parents = new NewFolders(disk.fs);
  readonly #staging: string;

  constructor(
    private readonly plan: ExtractionPlan,
    private readonly reporter: Reporter,
  ) {
    this.#staging = temporaryPathIn(disk.path.dirname(plan.root));
  }

  /** False, with nothing written, if the folder has appeared in the meantime. */
  async write(signal: AbortSignal | undefined): Promise<boolean> {
    const { root, folders, files } = this.plan;
    const parent = disk.path.dirname(root);
    try {
      await sweepFolder(disk.fs, parent);
      await this.#parents.make(parent).catch(failingToMake(root));
      const made = await this.#makeFolders(folders).catch(failingToMake(root));
      await StoredEntry.visitAll(files, (file) => file.item.stored, this.#writeFile, { signal });
      const gate = new Gate(FOLDERS_AT_A_TIME);
      await Promise.all(made.map((folder) => gate.run(() => syncFolder(disk.fs, folder))));
      signal?.throwIfAborted();
      if (!(await this.#land())) return await this.#discard();
    } catch (error) {
      await this.#discard();
      throw error;
    }
    for (const folder of [...this.#parents.made, root]) await syncFolder(disk.fs, disk.path.dirname(folder));
    return true;
  }

  #staged(path: string): string {
    return this.#staging + path.slice(this.plan.root.length);
  }

  async #makeFolders(folders: Iterable<string>): Promise<string[]> {
    const staged = new NewFolders(this.#fs);
    for (const folder of folders) await staged.make(this.#staged(folder));
    return staged.made;
  }

  readonly #writeFile = async (file: PlannedFile, reading: ReadOptions): Promise<void> => {
    const fs = this.#fs;
    const fail = (error: unknown): never =>
      failing(file)(writeFailure(error, disk.path.dirname(file.target)));
    const descriptor = await call<number>((done) => fs.open(this.#staged(file.target), 'wx', done)).catch(
      fail,
    );
    try {
      await withStream(steady(file.item).open(), async (stream) => {
        for await (const chunk of chunksOf(stream, reading)) {
          await writeAll(fs, descriptor, chunk).catch(fail);
          this.reporter.advance(file.item, chunk.length);
        }
      });
      await syncFile(fs, descriptor).catch(fail);
    } finally {
      await closeSynced(fs, descriptor);
    }
  };

  async #land(): Promise<boolean> {
    const { root } = this.plan;
    if (exists(root)) return false;
    try {
      await replaceFile(disk.fs, this.#staging, root);
      return true;
    } catch (error) {
      return exists(root) ? false : failingToMake(root)(error);
    }
  }

  async #discard(): Promise<false> {
    await removeTemporary(disk.fs, this.#staging).catch(() => {});
    await this.#parents.undo();
    return false;
  }
}
