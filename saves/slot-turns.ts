import { type FileSource, withLock } from '../index.js';
import { KeyedQueue } from '../lib/tasks/keyed-queue.js';
import type { SlotPlace } from './slot-folder.js';

/** A change that has not ended. */
interface Turn {
  locks: string[];
  isOvertaken: boolean;
}

/** Changes of one slot take effect in call order, and one at a time across processes and tabs. */
export class SlotTurns {
  readonly #queue = new KeyedQueue();
  readonly #turns = new Set<Turn>();

  constructor(private readonly source: FileSource) {}

  /** Runs `task` after the earlier changes of these slots. It is told whether `overtake` has come since this call. */
  inOrder<T>(places: SlotPlace[], task: (isOvertaken: () => boolean) => Promise<T>): Promise<T> {
    const turn = { locks: places.map(({ lock }) => lock), isOvertaken: false };
    this.#turns.add(turn);
    return this.#queue.run(turn.locks, () =>
      task(() => turn.isOvertaken).finally(() => this.#turns.delete(turn)),
    );
  }

  /** Everyone takes locks in the same order, so that no two wait for each other. */
  locked<T>(places: SlotPlace[], task: () => Promise<T>): Promise<T> {
    const locks = [...new Set(places.map(({ lock }) => lock))].sort();
    return locks.reduce((inner, lock) => () => withLock(this.source, lock, inner), task)();
  }

  isBusy({ lock }: SlotPlace): boolean {
    return [...this.#turns].some(({ locks }) => locks.includes(lock));
  }

  isBeingRenamed({ lock }: SlotPlace): boolean {
    return [...this.#turns].some(({ locks }) => locks.length > 1 && locks.includes(lock));
  }

  overtake({ lock }: SlotPlace): void {
    for (const turn of this.#turns) turn.isOvertaken ||= turn.locks.includes(lock);
  }

  idle(): Promise<void> {
    return this.#queue.idle();
  }
}
