import { type Stats, statSync, unwatchFile, watchFile } from 'node:fs';
import { HardDiskSource } from '../../index.js';
import { Debounce } from '../../lib/tasks/debounce.js';

const POLL_EVERY_MS = 500;
/** A save or an export is several changes, so they are gathered for this long. */
const GATHER_MS = 150;

/** Tells when anything changes at or below some paths on disk. They need not exist. */
export class DiskWatch {
  /** Why changes may go unseen. */
  trouble: string | undefined;
  readonly #stops = new Map<string, () => void>();
  readonly #gathering = new Debounce(() => this.onChange(), GATHER_MS, 0);

  constructor(private readonly onChange: () => void) {}

  /** `shallow` are folders of which only the list of names matters. */
  follow(deep: string[], shallow: string[] = []): void {
    const wanted = new Set([...deep, ...shallow]);
    for (const [path, stop] of this.#stops) if (!wanted.has(path) && this.#stops.delete(path)) stop();
    for (const path of wanted) {
      if (!this.#stops.has(path)) this.#stops.set(path, this.#watch(path, deep.includes(path)));
    }
  }

  close(): void {
    this.follow([]);
    this.#gathering.cancel();
  }

  /** Polling the path itself also sees it go, return and be replaced, on any kind of drive. */
  #watch(path: string, isDeep: boolean): () => void {
    let folder = isDeep ? this.#watchFolder(path) : undefined;
    const onStats = (now: Stats, before: Stats): void => {
      if (now.ino === before.ino && (folder || now.ino === 0)) return;
      void folder?.close();
      folder = isDeep ? this.#watchFolder(path) : undefined;
      this.#gathering.schedule();
    };
    watchFile(path, { interval: POLL_EVERY_MS, persistent: false }, onStats);
    return () => {
      unwatchFile(path, onStats);
      void folder?.close();
    };
  }

  #watchFolder(path: string): HardDiskSource | undefined {
    const onError = (error: unknown): void => {
      this.trouble ??= `Changes on the disk may not show until you refresh. ${(error as Error).message}`;
    };
    try {
      if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return undefined;
      const folder = new HardDiskSource(path);
      folder.watch('', this.#gathering.schedule, { onError });
      return folder;
    } catch (error) {
      onError(error);
      return undefined;
    }
  }
}
