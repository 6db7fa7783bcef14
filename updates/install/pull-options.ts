import type { OpenStorageOptions } from '../../sources/storage/open-storage.js';

/** For `pull` and `checkForUpdate`. An install remembers `include`, `exclude` and `compact` until they are given again. */
export interface PullOptions extends Omit<OpenStorageOptions, 'cache' | 'name' | 'nameEncoding' | 'onBytes'> {
  /** Globs. Only the files that match, or lie in a folder that does, are installed. */
  include?: string | readonly string[];
  /** Globs for what is not installed, even if it is included. Either list replaces the whole earlier choice. */
  exclude?: string | readonly string[];
  /** Keeps files compressed. By default a new install is inflated, which takes more room and reads faster. */
  compact?: boolean;
  /** For `pull`: says what it would fetch, and changes nothing. */
  dryRun?: boolean;
  /** Accepts a lower `release` than the installed one, or other contents under the same. */
  allowOlder?: boolean;
  /** Replaces whatever is installed, and takes a release that was rolled back. It never overrides `publicKey`. */
  force?: boolean;
}

/** What a `pull` did, or with `dryRun` would do. */
export interface PullResult {
  /** Bytes fetched, the index included. */
  downloaded: number;
  /** Stored bytes of the files that were not fetched whole, since the installed archive had them or their base. */
  reused: number;
  contentId: string;
  release?: number;
  /** False if the installed archive was current and whole. */
  changed: boolean;
}

/** For `rollBack`. */
export type RollBackOptions = Pick<PullOptions, 'signal' | 'onWarning'>;
