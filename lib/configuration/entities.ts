import { explain, quote } from '../errors.js';
import { type Limits, enforceLimit } from '../limits.js';
import { suggestNames } from '../nearest-name.js';
import { type Position, describePosition, mistake } from './position.js';

const PREDEFINED = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
const REFERENCE = /&(#?[\p{L}\p{N}_.:-]+);/gu;
const DEEPEST = 32;

function characterOf(name: string, at: Position): string {
  const code = /^#(\d+|x[\da-f]+)$/i.test(name) ? Number(name.replace('#', '0')) : 0;
  const isSurrogate = code >= 0xd800 && code <= 0xdfff;
  if (code > 0 && code <= 0x10ffff && !isSurrogate) return String.fromCodePoint(code);
  throw mistake(at, `The reference ${quote(`&${name};`)} stands for no character.`);
}

/** The entities of one file. All that they expand to, together, is held to `limits.configSize`. */
export class Entities {
  private expanded = 0;

  constructor(
    private readonly declared: ReadonlyMap<string, string>,
    private readonly limits: Limits,
  ) {}

  /** An `&` that begins no reference stays as it is, as in a pasted URL. */
  expand(text: string, at: Position, depth = 0): string {
    return text.replace(REFERENCE, (_, name: string) => {
      if (name.startsWith('#')) return characterOf(name, at);
      if (Object.hasOwn(PREDEFINED, name)) return PREDEFINED[name as keyof typeof PREDEFINED];
      return this.expand(this.valueOf(name, at, depth), at, depth + 1);
    });
  }

  private valueOf(name: string, at: Position, depth: number): string {
    const value = this.declared.get(name);
    if (value === undefined) {
      const known = suggestNames(name, [...this.declared.keys(), ...Object.keys(PREDEFINED)]);
      throw mistake(
        at,
        `The entity ${quote(name)} is not declared. ${known} A plain "&" is written "&amp;".`,
      );
    }
    if (depth >= DEEPEST) throw mistake(at, `The entity ${quote(name)} contains itself, or lies too deep.`);
    try {
      enforceLimit(this.limits, 'configSize', (this.expanded += value.length));
    } catch (error) {
      throw explain(error, `${describePosition(at)}: the entities expand too far`, { path: at.file });
    }
    return value;
  }
}
