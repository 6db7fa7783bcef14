import { disk } from '#disk';
import { VfsError, codeOf, quote } from '../../lib/errors.js';
import { type Fs, call, unlessMissing } from './file-system.js';
import { syncFolder } from './syncing.js';
import { writeFailure } from './write-failure.js';

/** @internal The folders that one job makes, so that it can take them away if it fails. */
export class NewFolders {
  /** Each after its parent. */
  readonly made: string[] = [];

  constructor(private readonly fs: Fs) {}

  /** Makes the folder and its parents, as far as they are missing. */
  async make(folder: string): Promise<void> {
    const { fs } = this;
    const parent = disk.path.dirname(folder);
    const stats = unlessMissing(() => fs.statSync(folder, { throwIfNoEntry: false }));
    if (stats?.isDirectory() === false)
      throw new VfsError('ENOTDIR', `${quote(folder)} is a file, not a folder.`);
    if (stats || parent === folder) return;
    await this.make(parent);
    try {
      await call((done) => fs.mkdir(folder, done));
      this.made.push(folder);
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw writeFailure(error, parent);
    }
  }

  /** Makes the folder, and runs a step that needs it. A job that fails may take it away just as this one has found it. */
  async use<T>(folder: string, step: () => Promise<T>, isDurable = true): Promise<T> {
    for (let retries = 3; ; retries--) {
      try {
        await this.make(folder);
        // At once, because another save may finish in these folders before this one does.
        for (const made of isDurable ? this.made : []) await syncFolder(this.fs, disk.path.dirname(made));
        return await step();
      } catch (error) {
        if (codeOf(error) !== 'ENOENT' || retries === 0) throw error;
      }
    }
  }

  /** Removes those that are empty. One that another writer has put a file in stays. */
  async undo(): Promise<void> {
    for (const folder of this.made.splice(0).reverse()) {
      await call((done) => this.fs.rmdir(folder, done)).catch(() => {});
    }
  }
}
