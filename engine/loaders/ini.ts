import { type Limits, enforceLimit } from '../../lib/limits.js';
import { faultAt } from '../asset-error.js';
import type { Untyped } from '../assets/asset-types.js';
import type { Loader } from '../assets/loader.js';
import { readData } from './data-text.js';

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
      .map((line) => line.split('=', 1)[0].trimEnd().replace(/\[\]$/, '')),
  );
  return lines.findIndex((line) => line.startsWith('[') && keys.has(line.slice(1, -1).split('.')[0].trim()));
}

/** The lines, if they and the sections that their names imply are within the limits. */
function linesOf(text: string, limits: Limits): string[] {
  const lines: string[] = [];
  let count = 0;
  for (const [found] of text.matchAll(/[^\n]*\n?/g)) {
    const line = found.trim();
    const depth = SECTION.exec(line)?.[1].replace(/[^.]+/g, '').length ?? 0;
    enforceLimit(limits, 'configDepth', depth);
    enforceLimit(limits, 'configValues', (count += 1 + depth));
    lines.push(line);
  }
  return lines;
}

/** Loads an INI file with sections. */
export const iniLoader: Loader<IniSection> = {
  endings: ['.ini'],
  async load(file) {
    const [{ text, limits }, { default: ini }] = await Promise.all([readData(file), import('ini')]);
    const lines = linesOf(text, limits).map((line, index) => {
      const tidied = tidy(line);
      if (tidied !== undefined) return tidied;
      const shown = line.slice(0, 60);
      throw faultAt(file.path, index + 1, `\`${shown}\` is not "key = value", "[section]" or "; comment".`);
    });
    const clash = clashIn(lines);
    if (clash >= 0)
      throw faultAt(file.path, clash + 1, `${lines[clash]} has the name of a key above. Rename one.`);
    return ini.parse(lines.join('\n'));
  },
};
