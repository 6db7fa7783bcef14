// What the Live view and its server say to each other.
import type { LiveRead, LiveReport } from '../../engine/live/messages.js';

export type { LiveRead };

/** The timeline holds the latest so many reads. */
export const MOST_READS = 20_000;

export interface LiveCommand {
  hold?: boolean;
  /** Lets one held read through. */
  step?: boolean;
  layer?: [id: string, isOn: boolean];
  /** Forgets which files were read, and the timeline. */
  clear?: boolean;
}

/** One run of a game. */
export interface LiveRun extends Pick<
  LiveReport,
  'name' | 'missing' | 'assets' | 'layers' | 'waiting' | 'waitingCount'
> {
  /** Differs for each run, and after clearing. */
  game: string;
  isConnected: boolean;
  /** Those that the page lacks, and the number to ask from next time. */
  reads: LiveRead[];
  next: number;
  /** Reads that came too fast to be listed. */
  dropped: number;
  bytes: number;
  slowest: LiveRead[];
}

export interface LiveView {
  run: LiveRun | undefined;
  /** How many different files were read, in all runs. */
  files: number;
}
