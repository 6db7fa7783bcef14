/** @internal The newest release of a game whose releases have new URLs. */
export interface LatestRelease {
  /** The absolute URLs of all its archives, those that have not changed too. */
  readonly archives: readonly string[];
  /** Fetches what it has besides archives. */
  download?(signal?: AbortSignal): Promise<void>;
  /** Switches to it, once the cache has what the player holds. */
  apply?(): void | Promise<void>;
}

/** @internal Ties together the URLs that an archive has in one release and the next. */
export interface ReleaseFeed {
  /**
   * Is equal for all releases of one archive, and `undefined` for a URL that is no part of a release. A URL in a series
   * never stands for other bytes, so its cached copy is used without asking the host.
   */
  seriesOf(url: URL): string | undefined;
  /** Asks the host. `undefined` while the open release is the newest. */
  latest(signal?: AbortSignal): Promise<LatestRelease | undefined>;
  /** Switches to an update for which `latest` gave no `apply`, as when only an archive at a fixed URL has changed. */
  apply?(): void | Promise<void>;
}
