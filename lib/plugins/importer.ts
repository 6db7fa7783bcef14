import type { Bytes, FileData } from '../bytes/bytes.js';
import type { OptionDescription, OptionValues } from './options.js';

/**
 * The file that an importer's `convert` is given.
 * @sealed
 */
export interface ImportInput {
  /** In the project. */
  readonly path: string;
  /** Without its folder and its ending. */
  readonly name: string;
  readonly bytes: Bytes;
  readonly signal: AbortSignal | undefined;
}

/**
 * One of the files that an importer's `plan` is given. It is read only on request.
 * @sealed
 */
export interface ImportFile {
  /** In the project. */
  readonly path: string;
  /** Without its folder and its ending. */
  readonly name: string;
  readonly size: number;
  /** The SHA-256 of its contents, in hexadecimal. */
  readonly hash: string;
  read(): Promise<Bytes>;
  /** Reports this file as the one at fault, so that the importer can go on to find others. Its step then makes nothing. */
  fail(reason: unknown): void;
}

/** Files by their paths, or `null` to leave the input as it is, for a later rule to take. */
type Conversion = Record<string, FileData> | null;

/** A piece of an importer's work. Steps run side by side, and the result of each is kept on its own. */
export interface ImportStep {
  /** What it converts. A file is in one step at most. */
  files: readonly ImportFile[];
  /** Whatever the result depends on besides those files and the options, as JSON. */
  key?: unknown;
  /** Paths count from the top of the project. */
  convert(): Conversion | Promise<Conversion>;
}

interface ImporterBase {
  /** Matched without regard to case. */
  readonly id: string;
  readonly label: string;
  readonly options?: readonly OptionDescription[];
  /** The files that it takes, such as `.qb`, in any letter case. */
  readonly endings: readonly string[];
  /** With it, results are kept between runs. Change it whenever the same input would give another result. */
  readonly version?: string | number;
}

/** Turns one source file into the files that the game loads in its place. */
export interface Importer extends ImporterBase {
  /**
   * Paths count from the input's folder, or with a leading `/` from the top. The result must depend on nothing but the
   * input and the options. It is called for several files at a time.
   */
  convert(input: ImportInput, options: OptionValues): Conversion | Promise<Conversion>;
}

/** An importer that sees all the files of its rule at once, as an atlas must. */
export interface BatchImporter extends ImporterBase {
  /** Divides the work. `files` are in the order of their paths. One that is in no step stays, for a later rule to take. */
  plan(
    files: readonly ImportFile[],
    options: OptionValues,
    context: { signal: AbortSignal | undefined },
  ): ImportStep[] | Promise<ImportStep[]>;
}
