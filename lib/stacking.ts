import type { FileSource } from './file-source.js';

/** An innermost source at its place in a `Vfs`. */
export interface StackedSource {
  readonly source: FileSource;
  /** Its mount point, as a clean path. */
  readonly at: string;
  /** False if its mount, or one around it, has `checkBase: false`. */
  readonly checkBase: boolean;
}

/** One layer of a `Vfs`, with the others. */
export interface Stacking extends StackedSource {
  /** Every layer, winner first. All calls for one state of the `Vfs` get the same array. */
  readonly all: readonly StackedSource[];
  /** The layers below it that are neither hidden nor refused, nearest first. */
  below(): StackedSource[];
}

/** How a layer shows among the others. By default, all of it does. */
export interface Standing {
  /** None of it shows. */
  hidden?: boolean;
  /** Its names show, and reading one of its files fails with this error. */
  refusal?: Error;
  /** Folders of the `Vfs`, as clean paths, in which it shows nothing. */
  keepsOutOf?: readonly string[];
  /** A source below, with which `findFile` searches it as one. */
  partOf?: FileSource;
}
