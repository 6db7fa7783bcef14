import type { FileSource } from './file-source.js';
import type { Found } from './found.js';
import type { Limits } from './limits.js';

/** @internal Whether a name shows, by its path below `from` and by that in the innermost source that has it. */
export type Admission = (path: string, type: Found['type'], ownPath: string) => boolean;

/** How a source shows in a `Vfs`. */
export interface MountOptions {
  /** The mount point: the folder of the `Vfs` in which the source's files appear. Default: the root. */
  at?: string;
  /** The folder of the source that appears there. Default: its root. */
  from?: string;
  /** What this `Vfs` calls it. Default: the source's own name. A source that is mounted again needs one. */
  name?: string;
  /** Goes just above the source of this name, and not to the bottom. */
  above?: string;
  /** Goes above all others. */
  top?: boolean;
  /** `close()` on the `Vfs` leaves the source open. */
  keepOpen?: boolean;
  /** Globs on the paths below `from`. Only what matches shows, and a folder that matches shows whole. */
  include?: string | readonly string[];
  /** Globs on the paths below `from`. What matches does not show, even if included. */
  exclude?: string | readonly string[];
  /** False tells a source that depends on the layers below it to take them on trust. */
  checkBase?: boolean;
  /** For the globs. */
  limits?: Partial<Limits>;
  /** @internal Nobody asks for the source by name here, so its default name may still be numbered elsewhere. */
  anonymous?: boolean;
  /** @internal What shows of each innermost source. With `undefined`, nothing does. */
  sift?(holder: FileSource): Admission | undefined;
}
