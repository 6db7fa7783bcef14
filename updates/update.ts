import type { Progress } from '../lib/streams/virtual-stream.js';

/** For `download` and `apply` of an update. */
export interface UpdateOptions {
  /** Pauses it. A later `download` goes on from there, in another run of the game too. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

/** A release that `checkForUpdate` found. It holds nothing open, so it can simply be dropped. */
export interface Update {
  /** Its number, if it was published with one. */
  readonly release: number | undefined;
  readonly contentId: string;
  /** What was still to fetch when it was found. */
  readonly bytes: number;
  /** Gets it ready beside the release in use, which does not change. */
  download(options?: UpdateOptions): Promise<void>;
  /** Makes it the release that is opened next. It first downloads whatever is still missing. */
  apply(options?: UpdateOptions): Promise<void>;
  /** Deletes what has been downloaded of it. */
  discard(): Promise<void>;
}
