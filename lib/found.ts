import type { ReadOptions } from './streams/virtual-stream.js';

/** What a source knows about one stored name. A source may add fields of its own, and gets the object back. */
export interface Found {
  /** Clean, in the stored spelling. The root is `''`. */
  readonly path: string;
  /**
   * `deleted` is a mark that hides the path in all layers below. `skipped` is for listings only: readers never see
   * it, and `pack` warns of it with its `reason`.
   */
  readonly type: 'file' | 'directory' | 'deleted' | 'skipped';
  /** What a read returns. Like `modified` and `version` it is often not needed, so it may be a getter. */
  readonly size?: number;
  readonly modified?: Date;
  /** Differs whenever the contents do. `watch` compares size and time where there is none. */
  readonly version?: string | number;
  readonly reason?: string;
}

/** Files that lie together, in the order in which they are best read. */
export interface FileGroup<F = Found> {
  readonly files: readonly F[];
  /**
   * Fetches what reading the files will need, a few megabytes at most, and keeps it until the returned function is
   * called. If it fails, the files are read all the same.
   */
  load?(options: ReadOptions): Promise<() => void>;
  /** True promises that, once it is loaded, `readFoundSync` gives its small files without waiting for a disk. */
  readonly synchronous?: boolean;
}

/** The root folder of a source that says nothing about its own. */
export const ROOT: Found = { path: '', type: 'directory' };
