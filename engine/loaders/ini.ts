import { faultAt } from '../asset-error.js';
import type { Untyped } from '../assets/asset-types.js';
import type { Loader } from '../assets/loader.js';

/**
 * A file or a section of it. `[a.b]` is section `b` of section `a`, and `key[] =` lines make a list.
 * `true` and `false` in any letter case, and `null`, become those values. All else, numbers too, stays text.
 */
export type IniSection = Record<string, Untyped>;

const SECTION = /^(\[[^\]]*\])\s*(?:[;#].*)?$/;
const FLAG = /^([^\s=:;#[]+)\s*(?:[;#].*)?$/;
const SETTING = /^([^=[][^=]*)=(.*)$/;
const QUOTED = /^\s*(["'])((?:\\\1|(?!\1).)*)\1\s*(?:[;#].*)?$/;
/** A `#` that starts the value or touches it, as in a colour or a URL, is part of it. */
const COMMENT = /(?:^|\s);.*|(?<=\S)\s+#.*|^\s+#\s.*/;

function valueOf(text: string): string {
  const [, quote, inside] = QUOTED.exec(text) ?? [];
  if (quote) return inside.replaceAll(`\\${quote}`, quote);
  const value = text.replace(COMMENT, '').trim();
  // The parser knows only the lower case, and Python and Unreal write `False`.
  return /^(true|false)$/i.test(value) ? value.toLowerCase() : value;
}

/**
 * A line in the one form that the parser reads without loss, or `undefined` if it is no INI. Left to itself, the
 * parser takes an indented section for a key, `#ff8800` for a comment and `C:\new` in quotes for two lines.
 */
function tidy(line: string): string | undefined {
  if (/^([;#]|$)/.test(line)) return '';
  const bare = SECTION.exec(line) ?? FLAG.exec(line);
  if (bare) return bare[1];
  const setting = SETTING.exec(line);
  return setting ? `${setting[1]}=${JSON.stringify(valueOf(setting[2]))}` : undefined;
}

/** The index of a section line whose name a key above all sections has taken, or -1. One of the two would be lost. */
function clashIn(lines: string[]): number {
  const firstSection = lines.findIndex((line) => line.startsWith('['));
  const keys = new Set(
    lines
      .slice(0, firstSection)
      .filter(Boolean)
      .map((line) => line.replace(/(\[\])?\s*(=.*)?$/, '')),
  );
  return lines.findIndex((line) => line.startsWith('[') && keys.has(line.slice(1, -1).split('.')[0].trim()));
}

/** Loads an INI file with sections. */
export const iniLoader: Loader<IniSection> = {
  endings: ['.ini'],
  async load(file) {
    const [text, { default: ini }] = await Promise.all([file.text(), import('ini')]);
    const lines = text.split('\n').map((line, index) => {
      const tidied = tidy(line.trim());
      if (tidied !== undefined) return tidied;
      const shown = line.trim().slice(0, 60);
      throw faultAt(file.path, index + 1, `\`${shown}\` is not "key = value", "[section]" or "; comment".`);
    });
    const clash = clashIn(lines);
    if (clash >= 0)
      throw faultAt(file.path, clash + 1, `${lines[clash]} has the name of a key above. Rename one.`);
    return ini.parse(lines.join('\n'));
  },
};
