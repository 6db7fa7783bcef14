import { folderOf } from '../paths/path.js';

/** A change that has not ended. */
export interface Turn {
  readonly key: string;
  /** It only gives the file new contents, so a later write of that file may land first. */
  readonly replaces: boolean;
}

/** Lands changes in call order where one path is or holds the other, and knows when all have landed. */
export class WriteQueue {
  readonly #lastAt = new Map<string, Promise<unknown>>();
  /** By folder, the tasks inside it that have come since the last one for the folder itself. */
  readonly #inside = new Map<string, Set<Promise<unknown>>>();
  readonly turns = new Set<Turn>();
  readonly #pending = new Set<Promise<unknown>>();

  /** Runs `task` after every earlier one at, above or below the folded path has ended, well or badly. */
  run<T>(key: string, task: () => Promise<T>, replaces = false): Promise<T> {
    const turn = { key, replaces };
    this.turns.add(turn);
    const folders: string[] = [];
    for (let path = key; path !== '';) folders.push((path = folderOf(path)));
    const earlier = [key, ...folders].map((path) => this.#lastAt.get(path));
    const result = Promise.all([...earlier, ...(this.#inside.get(key) ?? [])]).then(task);
    const forget = (): void => {
      this.turns.delete(turn);
      if (this.#lastAt.get(key) === ended) this.#lastAt.delete(key);
      for (const folder of folders) {
        const tasks = this.#inside.get(folder);
        if (tasks?.delete(ended) && tasks.size === 0) this.#inside.delete(folder);
      }
    };
    const ended = result.then(forget, forget);
    this.#lastAt.set(key, ended);
    this.#inside.delete(key);
    for (const folder of folders)
      this.#inside.set(folder, (this.#inside.get(folder) ?? new Set()).add(ended));
    return this.track(result);
  }

  /** Makes `idle` wait for work that is ordered elsewhere. */
  track<T>(work: Promise<T>): Promise<T> {
    const forget = (): boolean => this.#pending.delete(work);
    this.#pending.add(work);
    work.then(forget, forget);
    return work;
  }

  async idle(): Promise<void> {
    await Promise.allSettled([...this.#pending]);
  }
}
