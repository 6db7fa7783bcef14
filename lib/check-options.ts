import { VfsError, quote } from './errors.js';
import { INTERNAL_OPTIONS, type OptionName, PUBLIC_OPTIONS } from './option-names.js';
import { nearestName, suggestNames } from './paths/nearest-name.js';

const KNOWN = new Set<string>([...PUBLIC_OPTIONS, ...INTERNAL_OPTIONS]);

/** Words that the command line, Vite or Node use for an option, and that no spelling leads from. */
const MEANT = new Map([
  ['password', 'secret'],
  ['key', 'secret'],
  ['encrypt', 'secret'],
  ['sign', 'signingKey'],
  ['recursive', 'recurse'],
]);

/** For a call that neither encrypts nor checks a signature, where a caller could believe that it does. */
export const PROTECTIONS = ['secret', 'publicKey'] as const;

type Listed<Options> = {
  [Name in keyof Options]: Name extends OptionName ? unknown : 'not in option-names.ts';
};

function refuse(name: string, owner: string, advice: string): never {
  throw new VfsError('EINVAL', `There is no option ${quote(name)} for ${owner}. ${advice}`.trim());
}

/** A password in place of the options would otherwise give an archive that is not encrypted. */
function assertObject(options: unknown, owner: string): void {
  if (typeof options !== 'object' || options === null || ArrayBuffer.isView(options))
    throw new VfsError('EINVAL', `Options go in an object, which ${owner} was not given.`);
}

/**
 * Refuses an option that no call knows. Another call's option passes, so that one object can serve several calls,
 * unless it is among `unfit`: those that this call would do harm by ignoring.
 */
export function checkOptions<Options extends Listed<Options>>(
  options: Options | undefined,
  call: string,
  unfit?: readonly Exclude<OptionName, keyof Options>[],
): void {
  if (options === undefined) return;
  assertObject(options, call);
  const given = options as Record<string, unknown>;
  for (const name in given) {
    if (KNOWN.has(name) && !(unfit?.includes(name as never) && given[name])) continue;
    // An AbortController serves as `{ signal }`, and a source type may hand its whole context on.
    if (options instanceof AbortController || typeof given.resolvePath === 'function') return;
    const meant = MEANT.get(name) ?? nearestName(name, PUBLIC_OPTIONS);
    if (meant === name) refuse(name, call, 'It would have no effect here.');
    refuse(name, call, meant === undefined ? '' : `Did you mean ${quote(meant)}?`);
  }
}

/** For an object that serves one purpose, such as a rule: refuses all but its own fields. */
export function checkFields<Fields extends object>(
  given: Fields,
  owner: string,
  fields: Record<keyof NoInfer<Fields>, unknown>,
): void {
  assertObject(given, owner);
  for (const name of Object.keys(given))
    if (!Object.hasOwn(fields, name)) refuse(name, owner, suggestNames(name, Object.keys(fields)));
}
