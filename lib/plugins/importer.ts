import type { Bytes, FileData } from '../bytes/bytes.js';
import type { OptionDescription, OptionValues } from './options.js';

/**
 * The file that an importer is given.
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

/** Turns one source file into the files that the game loads in its place. */
export interface Importer {
  /** Matched without regard to case. */
  readonly id: string;
  readonly label: string;
  readonly options?: readonly OptionDescription[];
  /** The files that it takes, such as `.qb`, in any letter case. */
  readonly endings: readonly string[];
  /** With it, results are kept between runs. Change it whenever the same input would give another result. */
  readonly version?: string | number;
  /**
   * Gives files by their paths: from the input's folder, or with a leading `/` from the root. They must depend on
   * nothing but the input and the options.
   */
  convert(
    input: ImportInput,
    options: OptionValues,
  ): Record<string, FileData> | Promise<Record<string, FileData>>;
}
