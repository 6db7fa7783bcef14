import { faultAt, lineAt } from '../asset-error.js';
import type { Loader } from '../assets/loader.js';

const SPACE = /[ \t\n]*/y;
// eslint-disable-next-line no-control-regex -- JSON forbids these characters in a string.
const STRING = /"(?:[^"\\\x00-\x1f]+(?=["\\])|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*"/y;
const SCALAR = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;

/** The offset at which text stops being JSON. `JSON.parse` tells it only for some faults, and on some runtimes. */
function offsetOfFault(text: string): number {
  let at = 0;
  const take = (token: RegExp | string): boolean => {
    SPACE.lastIndex = at;
    at += SPACE.exec(text)![0].length;
    if (typeof token !== 'string') token.lastIndex = at;
    const found = typeof token === 'string' ? text[at] === token && token : token.exec(text)?.[0];
    if (found) at += found.length;
    return Boolean(found);
  };
  const items = (item: () => boolean, close: string): boolean => {
    if (take(close)) return true;
    do if (!item()) return false;
    while (take(','));
    return take(close);
  };
  const member = (): boolean => take(STRING) && take(':') && value();
  const value = (): boolean =>
    take('{') ? items(member, '}') : take('[') ? items(value, ']') : take(STRING) || take(SCALAR);
  if (value()) take(SPACE);
  return at;
}

function describeFault(rest: string): string {
  if (rest === '') return 'The JSON ends too early.';
  if (/^\/[/*]/.test(rest)) return 'JSON has no comments. Remove this one.';
  const hint = /^[\]}]/.test(rest)
    ? 'Look for a comma too many, or a wrong bracket.'
    : 'Look for a missing comma, wrong quotes or a single backslash.';
  return `The JSON is not valid at \`${rest.split('\n')[0]}\`. ${hint}`;
}

/** Loads strict JSON. */
export const jsonLoader: Loader = {
  endings: ['.json'],
  async load(file) {
    const text = await file.text();
    try {
      return JSON.parse(text);
    } catch {
      const offset = offsetOfFault(text);
      throw faultAt(file.path, lineAt(text, offset), describeFault(text.slice(offset, offset + 30)));
    }
  },
};
