import type { Found } from '../found.js';
import type { ArchiveIndex } from '../plugins/archive-format.js';
import type { Driver } from './driver.js';
import { CORE } from './core-of.js';
import type { SourceCore } from './source-core.js';

/** The optional methods that do their work without the basic ones, such as `openFound`. */
type Shortcut = 'extendFile' | 'renameFound' | 'removeTree' | 'readFoundInto' | 'hashFound' | 'locateBytes';

/** The optional methods that the first release lacks. Call them through `capabilitiesOf` or `shortcutOf`. */
export type Capabilities = Pick<Driver, Shortcut | 'locateFound' | 'groupFound'>;

/** The first release's folders and archives tell the same by fields of their entries. */
const FIRST_RELEASE: Capabilities = {
  locateFound: (found: Found & { real?: string }) => ('linkedFrom' in found ? found.real : undefined),
  hashFound: (file: Found & { index?: ArchiveIndex }, options) => file.index?.hashOf?.(file, options),
};

/** What a source declares, whichever copy of the package it is built on. */
export const capabilitiesOf = (core: SourceCore): Capabilities =>
  CORE in core.source ? core.driver : FIRST_RELEASE;

/**
 * The capabilities, if they have this shortcut around the `bypassed` methods. A subclass that overrides one of those
 * may give or store other bytes, so it does not inherit the shortcut.
 */
export function shortcutOf<Name extends Shortcut>(
  core: SourceCore,
  name: Name,
  bypassed: readonly (keyof Driver)[] = ['openFound'],
): Required<Pick<Capabilities, Name>> | undefined {
  const declared = capabilitiesOf(core);
  if (!declared[name]) return undefined;
  let level: object = declared;
  while (level && !Object.hasOwn(level, name)) {
    if (bypassed.some((method) => Object.hasOwn(level, method))) return undefined;
    level = Object.getPrototypeOf(level);
  }
  return declared as Required<Pick<Capabilities, Name>>;
}
