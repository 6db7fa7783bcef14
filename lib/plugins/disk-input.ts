/** @internal A file to pack whose bytes lie on the real disk as they are, so that any thread can read them. */
export interface DiskInput {
  readonly path: string;
  /** With a cache: the SHA-256 that an earlier pack found, if the file is untouched. Set it after reading the file. */
  readonly cached: { hash: string | undefined } | undefined;
  /** Where it is present, ask it after reading: true means that the bytes may be half of one version and half of another. */
  hasChanged?(): boolean;
}
