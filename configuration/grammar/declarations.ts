// What a checked configuration asks for. Nothing in it has been opened.
import type { MountOptions } from '../../lib/mount-options.js';
import type { FilterSpec } from '../../lib/plugins/filter.js';
import type { OptionValues } from '../../lib/plugins/options.js';
import type { SourceType } from '../../lib/plugins/plugin.js';
import type { Position } from './position.js';

/** A `DefinedPath` element. */
export interface DeclaredPath {
  at: Position;
  name: string;
  folder: string;
}

/** A `Filter` element. */
export interface DeclaredFilter {
  at: Position;
  spec: FilterSpec;
  /** The name of its secret, or else of its source's. */
  secret: string | undefined;
}

/** A `FilesSource` element for this platform. */
export interface DeclaredSource {
  at: Position;
  type: SourceType;
  /** For the type's factory. */
  options: OptionValues;
  name: string | undefined;
  /** The name of its secret. */
  secret: string | undefined;
  optional: boolean;
  checkBase: boolean;
  mount: MountOptions;
  /** In the order in which written data passes through them. */
  filters: DeclaredFilter[];
  paths: DeclaredPath[];
}

/** The `VFS` element. */
export interface Configuration {
  /** Winner first. */
  sources: DeclaredSource[];
  paths: DeclaredPath[];
}
