import type { VfsError } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import type { StorageOptions } from '../../lib/plugins/plugin.js';
import type { PublicKeys } from '../../lib/plugins/publishing.js';

/** What a mod says of itself. Ids are compared without regard to case, and the maps go from id to semver range. */
export interface ModManifest {
  /** Default: the mod's name without its extension. */
  id: string;
  /** In full, so `1.2` has become `1.2.0`. */
  version?: string;
  title?: string;
  /** By language, where the manifest's title is translated. */
  titles?: Record<string, string>;
  dependencies: Record<string, string>;
  optionalDependencies: Record<string, string>;
  conflicts: Record<string, string>;
  /** The game's own fields, as they were written. */
  [field: string]: unknown;
}

/** A manifest as `readManifest` may give it. A list of ids stands for any version of each. */
export interface ManifestFields {
  id?: string;
  version?: string;
  title?: string | Record<string, string>;
  dependencies?: Record<string, string> | readonly string[];
  optionalDependencies?: Record<string, string> | readonly string[];
  conflicts?: Record<string, string> | readonly string[];
  [field: string]: unknown;
}

/** Where mods lie: a folder on a disk, or the root of a source such as IndexedDB. */
export type ModsFolder = string | URL | FileSource;

/** For `openMods`. Warnings go to `console.warn` unless there is an `onWarning`. */
export interface ModsOptions extends StorageOptions {
  /** Globs on names that pick the mods, such as `*.pak`. Default: every archive and subfolder. */
  pattern?: string | readonly string[];
  /** A mod that is left out for a fault is an error, and not a warning. */
  strict?: boolean;
  /** A mod that seems to be wrapped in extra top folders is mounted from inside them. */
  unwrap?: boolean;
  /** The load-order file, which need not exist. Default: `load-order.txt` in the first folder. */
  loadOrder?: string | URL;
  /** Folders, archives or `File`s that are one mod each, as Steam Workshop's install folders are. A rescan reads the list again. */
  items?: readonly (string | URL | File)[];
  /** False makes folder mods see outside changes at once, at a cost on every look-up. Default: true. */
  snapshot?: boolean;
  /** The game's own files. With them a wrapped mod is told more surely, and a patch is checked before it is mounted. */
  game?: FileSource;
  /** The ids and versions that the game itself supplies, for mods to depend on. A manifest at the root of `game` counts too. */
  provides?: Record<string, string>;
  /** False takes the patches among the mods on trust. */
  checkBase?: boolean;
  /** Only mods that one of these keys has signed are loaded, so no folder is. */
  publicKey?: PublicKeys;
  /** The path of the manifest in each mod, such as `mod.json`. It marks the mod's root, and is not mounted. */
  manifest?: string;
  /** Reads a game's own kind of manifest from a mod's files. With `manifest`, only mods that have that file are asked. */
  readManifest?: (files: FileSource) => ManifestFields | undefined | Promise<ManifestFields | undefined>;
  /** @internal The folders need not exist. */
  optional?: boolean;
  /** @internal False closes a source that holds the mods together with them. */
  keepOpen?: boolean;
}

/** A player's order and choices as plain data. The last wins. */
export type ModProfile = {
  /** A mod's id, or its Workshop item as in `item:4711`. */
  id: string;
  /** Default: true. */
  enabled?: boolean;
  /** Which of several files or folders with that id it means, where they differ. */
  copy?: string;
}[];

/** Why a mod is not loaded. A game that translates its screens builds the text from all but `message`. */
export interface ModReason {
  code:
    | 'disabled'
    | 'superseded'
    | 'included'
    | 'unreadable'
    | 'unsigned'
    | 'bad-manifest'
    | 'empty'
    | 'wrong-base'
    | 'missing-dependency'
    | 'wrong-version'
    | 'dependency-left-out'
    | 'conflict'
    | 'cycle'
    | (string & {});
  /** In English, for a player: what is wrong and what to do. */
  message: string;
  /** False where nothing needs mending: the mod is disabled, superseded or included in the game. */
  isFault: boolean;
  /** The id that the manifest asks for, or conflicts with. */
  id?: string;
  /** The versions of `id` that it means. */
  range?: string;
  /** The name of the other mod, if that is installed. */
  other?: string;
}

/** One installed mod. */
export interface ModInfo {
  /** Its file's or folder's name, which is its layer's too. */
  name: string;
  /** For a `File`, its name. */
  path: string;
  /** Whether it is loaded. If not, `reason` says why. */
  enabled: boolean;
  reason?: ModReason;
  /** The fault for which it is left out, if there is one. */
  error?: VfsError;
  /** The path of the extra top folders that it is wrapped in, if any. */
  wrappedIn?: string;
  manifest?: ModManifest;
  /** This mod alone, unwrapped, loaded or not. Absent if it cannot be opened. Not enumerable, so the rest is plain data. */
  readonly files?: FileSource;
}
