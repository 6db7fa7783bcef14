/** Stands over the reads that are made through one source, as the Packager's Live view does. */
export interface ReadSupervisor {
  /** What an async read must wait for, if anything. A `preload` or `prefetch` is one read, named by its first paths. */
  hold(path: string, signal: AbortSignal | undefined): Promise<void> | undefined;
  /** A read asked for a file that does not exist. */
  onMissing(path: string): void;
  /** Called while the source is still open. Its `close` waits for the result. */
  onClose(): Promise<void>;
}
