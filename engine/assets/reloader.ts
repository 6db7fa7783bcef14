import type { VfsError } from '../../index.js';
import type { Slot } from './slot.js';

/** Each file has a watcher of its own, and those that one change wakes come within this time of each other. */
const GATHER_MS = 15;

/** Reloads outdated slots, dependencies first, so that one change loads each asset once. */
export class Reloader {
  private readonly outdated = new Set<Slot>();
  /** A cycle may run through a last good value, so any reload that succeeds may end it. */
  private readonly inCycles = new Set<Slot>();
  private isBusy = false;

  constructor(private readonly onError: (error: unknown) => void) {}

  add(slot: Slot): void {
    this.outdated.add(slot);
    if (this.isBusy) return;
    this.isBusy = true;
    setTimeout(() => void this.drain().catch(this.onError), GATHER_MS);
  }

  private async drain(): Promise<void> {
    const failures = new Map<Slot, VfsError>();
    try {
      while (this.outdated.size > 0) await this.runWave(failures);
    } finally {
      this.isBusy = false;
    }
    for (const [slot, error] of failures) slot.report(error);
  }

  private async runWave(failures: Map<Slot, VfsError>): Promise<void> {
    const isOutdated = (slot: Slot): boolean => this.outdated.has(slot);
    const wave = [...this.outdated].filter((slot) => !slot.load.chainTo(isOutdated));
    if (wave.length === 0) wave.push(...this.outdated);
    wave.forEach((slot) => this.outdated.delete(slot));
    const errors = await Promise.all(wave.map((slot) => slot.reload()));
    wave.forEach((slot, index) =>
      errors[index] ? failures.set(slot, errors[index]) : failures.delete(slot),
    );
    for (const [index, slot] of wave.entries()) {
      if (errors[index]?.code === 'ERR_VFS_CYCLE') this.inCycles.add(slot);
      else this.inCycles.delete(slot);
    }
    if (!errors.every(Boolean)) this.inCycles.forEach((slot) => this.outdated.add(slot));
  }
}
