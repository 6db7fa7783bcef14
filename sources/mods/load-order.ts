import { quote } from '../../lib/errors.js';
import { nearestName } from '../../lib/paths/nearest-name.js';
import { fold } from '../../lib/paths/fold.js';
import { compareText } from '../../lib/paths/path.js';
import { toText } from '../../lib/bytes/text.js';

/** Orders names as people do, `mod2` before `mod10`, and the same in every locale. */
export function compareNaturally(a: string, b: string): number {
  const keyOf = (name: string): string => fold(name).replace(/\d+/g, (digits) => digits.padStart(24, '0'));
  // Without its extension, "hd.zip" comes before "hd-fix.zip".
  return (
    compareText(keyOf(stemOf(a)), keyOf(stemOf(b))) || compareText(keyOf(a), keyOf(b)) || compareText(a, b)
  );
}

/** A mod's name without an archive's extension. A version such as `1.2` is not one. */
export function stemOf(name: string): string {
  return name.replace(/(?<=.)\.(?!\d+$)[a-z0-9]{1,5}$/i, '');
}

/** The lines that say something. Notepad may have saved the file in any encoding. */
function linesOf(file: Uint8Array): string[] {
  return toText(file)
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter((line) => line !== '');
}

/**
 * Applies a load-order file to names that are in natural order. The file has one name a line, with or without its
 * extension, and the last wins. `-name` disables a mod and `#` starts a comment. Mods that it omits come last.
 */
export function applyLoadOrder(
  names: readonly string[],
  file: Uint8Array,
  warn: (message: string) => void,
): { order: string[]; disabled: Set<string> } {
  const named = (text: string): string | undefined => {
    const key = fold(
      text
        .trim()
        .replace(/^"(.*)"$/, '$1')
        .replace(/[/\\]$/, ''),
    );
    return names.find((name) => fold(name) === key) ?? names.find((name) => fold(stemOf(name)) === key);
  };
  const listed = new Set<string>();
  const disabled = new Set<string>();
  for (const line of linesOf(file)) {
    const text = named(line) ? line : line.replace(/(^|\s)#.*/, '');
    const isDisabled = !named(text) && text.startsWith('-');
    const name = named(isDisabled ? text.slice(1) : text);
    if (name !== undefined) {
      listed.delete(name);
      listed.add(name);
      disabled[isDisabled ? 'add' : 'delete'](name);
    } else if (text !== '' && !isDisabled) {
      const nearest = nearestName(text, [...names, ...names.map(stemOf)]);
      warn(
        `The load order names ${quote(text)}, which is not installed.${nearest ? ` Did you mean ${quote(nearest)}?` : ''}`,
      );
    }
  }
  return { order: [...listed, ...names.filter((name) => !listed.has(name))], disabled };
}
