import { VfsError } from './errors.js';

/** Ceilings on what untrusted input may ask for. Passing one gives `ERR_VFS_LIMIT`. */
export interface Limits {
  /** Files and folders in one archive, implied folders included. */
  entries: number;
  /** Characters in a stored path, a path in a configuration, or a glob. */
  pathLength: number;
  /** Folders inside folders in an archive. */
  folderDepth: number;
  /** Archives around an archive. */
  archiveDepth: number;
  /** Bytes of an archive's decoded directory. */
  indexSize: number;
  /** Declared bytes of one file in an archive. */
  fileSize: number;
  /** Bytes that one read may return for each stored byte of its file. Every file counts as at least 1 MiB stored. */
  expansion: number;
  /** Rounds of password stretching that an archive may ask for. */
  passwordRounds: number;
  /** Bytes of a configuration or project file, of all that XML entities expand to, and of a .jpak's filter settings. */
  configSize: number;
  /** Levels of XML elements, of XML entities, of brackets in JSON, and of an INI file's sections. */
  configDepth: number;
  /** Values in a project file or a manifest, or lines and sections in an INI file. */
  configValues: number;
  /** Sources in one configuration. */
  configSources: number;
  /** Characters in a list of globs, or in all those of one file, once each `{a,b}` is written out. */
  globSize: number;
  /** Projects that one project opens as inputs, at any depth. */
  nestedProjects: number;
  /** Bytes of a mod's manifest. */
  manifestSize: number;
  /** Bytes of a load-order file. */
  loadOrderSize: number;
  /** Bytes of a JSON, INI or mesh asset, or of all the files that one `readMerged` reads. */
  dataSize: number;
  /** Objects and lists in that JSON, keys and values in a mesh, or faces of a voxel model. */
  dataObjects: number;
  /** Bytes of one file that is given to an importer. */
  importSize: number;
  /** Bytes that stay in memory for all the 7z, RAR and tar mods of one `openMods`, or for what one step of an importer makes. */
  heldSize: number;
}

const DEFAULT_LIMITS: Limits = {
  entries: 2_000_000,
  pathLength: 4096,
  folderDepth: 256,
  archiveDepth: 8,
  indexSize: 2 ** 29,
  fileSize: 2 ** 40,
  expansion: 256,
  passwordRounds: 20_000_000,
  configSize: 2 ** 22,
  configDepth: 256,
  configValues: 250_000,
  configSources: 1024,
  globSize: 2 ** 18,
  nestedProjects: 128,
  manifestSize: 2 ** 18,
  loadOrderSize: 2 ** 20,
  dataSize: 2 ** 25,
  dataObjects: 2_000_000,
  importSize: 2 ** 29,
  heldSize: 2 ** 30,
};

/** The defaults, with the caller's changes. */
export function resolveLimits(changes: Partial<Limits> = {}): Limits {
  const limits = { ...DEFAULT_LIMITS };
  for (const [name, value] of Object.entries(changes)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(limits, name) || !(value >= 0)) {
      const names = Object.keys(limits).join(', ');
      throw new VfsError(
        'EINVAL',
        `limits.${name} = ${value} is not valid. Limits are numbers named ${names}.`,
      );
    }
    limits[name as keyof Limits] = value;
  }
  return limits;
}

/** Throws if `value` is past the named limit. */
export function enforceLimit(limits: Limits, name: keyof Limits, value: number): void {
  if (value <= limits[name]) return;
  throw new VfsError(
    'ERR_VFS_LIMIT',
    `The "${name}" limit is ${limits[name]}, and this needs ${value}. If you trust the input, raise limits.${name}.`,
  );
}

/** Where a file of an archive lies. Limits follow it through any archive that is opened from it. */
export interface Nesting {
  /** How many archives are around it. */
  depth: number;
  /** The fewest bytes that it, or an archive around it, is stored in. */
  storedSize: number;
}

/** No limit on expansion bears on this many bytes, and every file counts as at least this many stored. */
export const SMALL_READ = 2 ** 20;

/** Throws if `length` bytes are too many to make from a file that takes `storedSize`. */
export function enforceExpansion(limits: Limits, length: number, storedSize: number): void {
  enforceLimit(limits, 'expansion', Math.ceil(length / Math.max(storedSize, SMALL_READ)));
}
