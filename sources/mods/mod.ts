import { type VfsError, codeOf, messageOf, quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import type { StorageOptions } from '../../lib/plugins/plugin.js';
import type { Warning } from '../../lib/source-values.js';
import { HardDiskSource } from '../hard-disk/hard-disk-source.js';
import { openStorage } from '../storage/open-storage.js';
import type { Candidate } from './mod-candidates.js';
import { wrapperFolderOf } from './wrapper-folder.js';

/** For `openMods`. Warnings go to `console.warn` unless there is an `onWarning`. */
export interface ModsOptions extends StorageOptions {
  /** Globs on names that pick the mods, such as `*.pak`. Default: every archive and subfolder. */
  pattern?: string | readonly string[];
  /** A mod that cannot be opened is an error, and not a warning. */
  strict?: boolean;
  /** A mod that is wrapped in one extra top folder is mounted from inside it. */
  unwrap?: boolean;
  /** The load-order file, which need not exist. Default: `load-order.txt` in the first folder. */
  loadOrder?: string | URL;
  /** Folders or archives that are one mod each, as Steam Workshop's install folders are. */
  items?: readonly (string | URL)[];
  /** False makes folder mods see outside changes at once, at a cost on every look-up. Default: true. */
  snapshot?: boolean;
  /** The game's own files. With them a wrapped mod is told more surely, and a patch is checked before it is mounted. */
  game?: FileSource;
  /** False takes the patches among the mods on trust. */
  checkBase?: boolean;
}

/** One installed mod. */
export interface ModInfo {
  /** Its file's or folder's name, which is its layer's too. */
  name: string;
  path: string;
  enabled: boolean;
  /** Why it is left out, if it is. */
  error?: VfsError;
  /** The extra top folder that it is wrapped in, if any. */
  wrappedIn?: string;
}

/** A mod with its source, unless it could not be opened. */
export interface Mod extends Candidate, Pick<ModInfo, 'error' | 'wrappedIn'> {
  source?: FileSource;
}

/** `undefined` for a stray file. Unless `strict`, a failure becomes the mod's `error`. */
export async function openMod(candidate: Candidate, options: ModsOptions): Promise<Mod | undefined> {
  const { name, path, isFolder, isMeant, isEmpty } = candidate;
  const { snapshot = true, strict, game, signal } = options;
  const mod: Mod = { ...candidate };
  try {
    const source = isFolder
      ? new HardDiskSource(path, { name, snapshot })
      : await openStorage(path, { ...options, name });
    mod.source = source;
    if (source instanceof HardDiskSource || source.info.listable)
      mod.wrappedIn = wrapperFolderOf(source, game);
    return mod;
  } catch (error) {
    await mod.source?.close();
    signal?.throwIfAborted();
    const isStray = isEmpty || codeOf((error as Error).cause) === 'ERR_NOT_AN_ARCHIVE';
    if (isStray && !isMeant) return undefined;
    if (strict) throw error;
    return { ...candidate, error: error as VfsError };
  }
}

/** What a player should be told about the mod, if anything. */
export function warningFor(
  { name, path, error, wrappedIn }: Mod,
  { unwrap }: ModsOptions,
): Warning | undefined {
  const place = { path, source: name };
  if (error)
    return { message: `The mod ${quote(name)} is left out. ${messageOf(error)}`, ...place, cause: error };
  if (wrappedIn === undefined || unwrap) return undefined;
  const advice = 'Move its contents up one level, or turn on the Unwrap option.';
  const message = `The mod ${quote(name)} is wrapped in an extra top folder, ${quote(wrappedIn)}, so the game will not find its files. ${advice}`;
  return { message, ...place };
}
