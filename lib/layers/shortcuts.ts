import type { Driver } from './driver.js';
import type { SourceCore } from './source-core.js';

/** The optional methods that do their work without the basic ones, such as `openFound`. */
type Shortcut =
  | 'extendFile'
  | 'replaceAtOnce'
  | 'linkFound'
  | 'renameFound'
  | 'removeTree'
  | 'readFoundInto'
  | 'hashFound'
  | 'locateBytes';

/**
 * The source's driver, if it has this shortcut around the `bypassed` methods. A subclass that overrides one of those
 * may give or store other bytes, so it does not inherit the shortcut.
 */
export function shortcutOf<Name extends Shortcut>(
  { driver }: SourceCore,
  name: Name,
  bypassed: readonly (keyof Driver)[] = ['openFound'],
): Required<Pick<Driver, Name>> | undefined {
  if (!driver[name]) return undefined;
  let level: object = driver;
  while (level && !Object.hasOwn(level, name)) {
    if (bypassed.some((method) => Object.hasOwn(level, method))) return undefined;
    level = Object.getPrototypeOf(level);
  }
  return driver as Driver & Required<Pick<Driver, Name>>;
}
