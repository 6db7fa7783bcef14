import { statSync } from 'node:fs';
import { HardDiskSource } from '../../index.js';
import { watchPath } from '../../io/disk/watching/watch-path.js';
import { Debounce } from '../../lib/tasks/debounce.js';

/** A save or an export is several changes, so they are gathered for this long. */
const GATHER_MS = 150;

/** Tells when anything changes at or below some paths on disk. They need not exist. */
export class DiskWatch {
  /** Why changes may go unseen. */
  trouble: string | undefined;
  readonly #stops = new Map<string, () => void>();
  readonly #gathering = new Debounce(() => this.onChange(), GATHER_MS, 0);

  constructor(private readonly onChange: () => void) {}

  follow(paths: string[]): void {
    const wanted = new Set(paths);
    for (const [path, stop] of this.#stops) if (!wanted.has(path) && this.#stops.delete(path)) stop();
    for (const path of wanted) {
      if (!this.#stops.has(path)) this.#stops.set(path, this.#watch(path));
    }
  }

  close(): void {
    this.follow([]);
    this.#gathering.cancel();
  }

  #watch(path: string): () => void {
    let folder = this.#watchFolder(path);
    const onChange = (): void => {
      // A folder may have come, gone or taken a file's place.
      void folder?.close();
      folder = this.#watchFolder(path);
      this.#gathering.schedule();
    };
    const stop = watchPath(path, onChange, this.#onError);
    return () => {
      stop();
      void folder?.close();
    };
  }

  readonly #onError = (error: unknown): void => {
    this.trouble ??= `Changes on the disk may not show until you refresh. ${(error as Error).message}`;
  };

  #watchFolder(path: string): HardDiskSource | undefined {
    try {
      if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return undefined;
      const folder = new HardDiskSource(path);
      folder.watch('', this.#gathering.schedule, { onError: this.#onError });
      return folder;
    } catch (error) {
      this.#onError(error);
      return undefined;
    }
  }
}
