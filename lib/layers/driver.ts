import type { Bytes } from '../bytes/bytes.js';
import type { FileSource } from '../file-source.js';
import type { FileGroup, Found } from '../found.js';
import type { BatchOptions, EachWatched } from '../source-values.js';
import type { Stacking, Standing } from '../stacking.js';
import type { OutputStream, PreloadOptions, ReadOptions, VirtualStream } from '../streams/virtual-stream.js';

/** A source's protected methods, as the layering code calls them. `FileSource` documents each. */
export interface Driver {
  readonly namesAreFixed: boolean;
  lookUp(path: string): Found | undefined;
  listFolder(folder: Found): Iterable<Found>;
  spellingsOf(folder: Found, name: string): readonly Found[];
  openFound(found: Found): VirtualStream;
  readFound(found: Found, options?: ReadOptions): Promise<Bytes>;
  readFoundSync(found: Found): Bytes;
  readFoundInto?(file: Found, target: Uint8Array): boolean;
  groupFound?(files: readonly Found[]): Iterable<FileGroup | undefined>;
  hashFound?(file: Found, options?: ReadOptions): Promise<string> | undefined;
  locateFound?(found: Found): string | undefined;
  locateBytes?(file: Found): string | undefined;
  createFile?(path: string, options?: { exclusive: boolean }): OutputStream;
  extendFile?(path: string, bytes: Bytes): Promise<void>;
  replaceAtOnce?(path: string, bytes: Bytes): Promise<void> | void;
  lockPath?<T>(path: string, task: () => Promise<T>): Promise<T>;
  linkFound?(file: Found, path: string): Promise<boolean>;
  refreshPath?(path: string): Promise<unknown> | undefined;
  renameFound?(found: Found, path: string): Promise<void>;
  removeTree?(folder: Found): Promise<void>;
  removeFound?(found: Found): Promise<void>;
  preloadFound?(files: Found[], options: PreloadOptions): Promise<void>;
  unloadFound?(files: Found[]): void;
  prefetchFound?(files: Found[], options: BatchOptions): Promise<void>;
  evictFound?(files: Found[]): Promise<void>;
  downloadSizeFound?(files: Found[]): Promise<number> | number;
  recheckFound?(file: Found): boolean;
  madeFrom?(file: Found): { source: FileSource; path: string } | undefined;
  standingIn?(stacking: Stacking): Standing | undefined;
  startWatching?(onError: (error: unknown) => void, eachWatched: EachWatched): () => void | Promise<void>;
  release?(): Promise<void> | void;
}
