// The values that go into and come out of a FileSource's methods.
import type { FileData } from './bytes/bytes.js';
import type { Bytes } from './bytes/bytes.js';
import type { FileSource } from './file-source.js';
import type { Limits } from './limits.js';
import type { PreloadOptions } from './streams/virtual-stream.js';
import type { OutputStream } from './streams/virtual-stream.js';

/** A file or folder. */
export interface Entry {
  /** In the stored spelling, and in the form that was asked for: plain, or through a defined path. */
  path: string;
  name: string;
  type: 'file' | 'directory';
  /** What a read returns; 0 for a folder. */
  size: number;
  modified?: Date;
  /** The innermost source that holds it. */
  source: FileSource;
}

/** For `getFiles`. */
export interface GetFilesOptions {
  recurse?: boolean;
  /** A glob on the name, or on the path below the folder if it has a `/`. `*.*` matches all. */
  pattern?: string;
  /** For the glob. */
  limits?: Partial<Limits>;
}

/** For `findFile`. */
export interface FindFileOptions {
  dir?: string;
  /** Default: true. */
  recurse?: boolean;
  /** Lets `hero` and `hero.jpg` find `hero.png`. In one folder, a file of the very name comes first. */
  ignoreExtension?: boolean;
}

/** As in Node. */
export interface ReadFileOptions {
  encoding?: string | null;
  signal?: AbortSignal;
}

/** For `copy`. */
export interface CopyOptions {
  /**
   * Lets a new file share its stored bytes with the original, as a hard link does, which takes no time or room. Use it
   * only for files that are replaced whole: an append to one would show in both.
   */
  link?: boolean;
}

/** For `writeFile` and `openWrite`. */
export interface WriteOptions {
  /** As in Node: `w` replaces the file and is the default, `wx` fails with `EEXIST` if it is there, and `a` appends. */
  flag?: 'w' | 'wx' | 'a';
}

/** What `openWrite` gives. It takes text too, which is stored as UTF-8. */
export interface FileOutput extends OutputStream {
  write(chunk: FileData): Promise<void>;
}

/** For the calls that take files, folders and globs. */
export interface BatchOptions extends PreloadOptions {
  /** Told of each glob that matches nothing. Default: `console.warn`. */
  onWarning?: (warning: Warning) => void;
}

/** One file of `readFiles`. */
export interface FileContents {
  /** In the stored spelling, and in the form that was asked for: plain, or through a defined path. */
  path: string;
  /** The caller owns them, and `bytes.buffer` is exactly those bytes. */
  bytes: Bytes;
}

/** A file that readers now see differently. */
export interface WatchEvent {
  type: 'add' | 'change' | 'remove';
  path: string;
}

/** For `watch`. */
export interface WatchOptions {
  /** Told when watching or reloading fails. Watching goes on. Default: `console.warn`. */
  onError?: (error: unknown) => void;
}

/**
 * Lets a source watch only what is asked for. It calls `start` with each clean path that is watched, now and later, and
 * runs the function that `start` returns when that ends. A path may be in any spelling, and need not exist.
 */
export type EachWatched = (start: (path: string) => () => void) => void;

/** One finished read. */
export interface ReadEvent {
  /** The plain path, even if the file was asked for through a defined one. */
  path: string;
  /** The innermost source that served it. */
  source: FileSource;
  offset: number;
  bytes: number;
  /** In milliseconds, on the clock of `performance.now()`. */
  start: number;
  duration: number;
}

/** One layer's part in a path. */
export interface Provider {
  source: FileSource;
  /** Within that source. For a deletion, the path of the mark, which may be a folder around the file. */
  path: string;
  deleted: boolean;
}

/** A file that more than one layer has or deletes. */
export interface Conflict {
  path: string;
  /** Winner first. */
  layers: Provider[];
}

/** Something that did not stop the work but that a person should know. */
export interface Warning {
  message: string;
  path?: string;
  /** The name of the source that it is about. */
  source?: string;
  cause?: unknown;
}
