import { VfsError } from './errors.js';

/** Ceilings on what untrusted input may ask for. Passing one gives `ERR_VFS_LIMIT`. */
export interface Limits {
  /** Files and folders in one archive. */
  entries: number;
  /** Characters in a stored path. */
  pathLength: number;
  /** Folders inside folders in an archive. */
  folderDepth: number;
  /** Bytes of an archive's decoded directory. */
  indexSize: number;
  /** Declared bytes of one file in an archive. */
  fileSize: number;
  /** Rounds of password stretching that an archive may ask for. */
  passwordRounds: number;
  /** Bytes of a configuration or project file. */
  configSize: number;
}

const DEFAULT_LIMITS: Limits = {
  entries: 10_000_000,
  pathLength: 4096,
  folderDepth: 256,
  indexSize: 512 * 2 ** 20,
  fileSize: 2 ** 40,
  passwordRounds: 20_000_000,
  configSize: 4 * 2 ** 20,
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
