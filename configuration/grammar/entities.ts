import { explain, quote } from '../../lib/errors.js';
import { type Limits, enforceLimit } from '../../lib/limits.js';
import { suggestNames } from '../../lib/paths/nearest-name.js';
import { type Position, describePosition, mistake } from './position.js';

const PREDEFINED = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
const REFERENCE = /&(#?[\p{L}\p{N}_.:-]+);/gu;
/** Looking for a near spelling takes time for each pair of letters. */
const LONGEST_SUGGESTED = 64;

function characterOf(name: string, at: Position): string {
  const code = /^#(\d+|x[\da-f]+)$/i.test(name) ? Number(name.replace('#', '0')) : 0;
  const isSurrogate = code >= 0xd800 && code <= 0xdfff;
  if (code > 0 && code <= 0x10ffff && !isSurrogate) return String.fromCodePoint(code);
  throw mistake(at, `The reference ${quote(`&${name};`)} stands for no character.`);
}

/** The entities of one file. All that they expand to, together, is held to `limits.configSize`. */
export class Entities {
  private expanded = 0;
  /** Those that are being expanded. */
  private readonly open = new Set<string>();

  constructor(
    private readonly declared: ReadonlyMap<string, string>,
    private readonly limits: Limits,
  ) {}

  /** An `&` that begins no reference stays as it is, as in a pasted URL. */
  expand(text: string, at: Position): string {
    return text.replace(REFERENCE, (_, name: string) => {
      if (name.startsWith('#')) return characterOf(name, at);
      if (Object.hasOwn(PREDEFINED, name)) return PREDEFINED[name as keyof typeof PREDEFINED];
      const value = this.valueOf(name, at);
      this.open.add(name);
      try {
        return this.expand(value, at);
      } finally {
        this.open.delete(name);
      }
    });
  }

  private valueOf(name: string, at: Position): string {
    const value = this.declared.get(name);
    if (value === undefined) {
      const names = [...this.declared.keys(), ...Object.keys(PREDEFINED)];
      const known = suggestNames(
        name,
        names.filter(({ length }) => length <= LONGEST_SUGGESTED),
      );
      throw mistake(
        at,
        `The entity ${quote(name)} is not declared. ${known} A plain "&" is written "&amp;".`,
      );
    }
    if (this.open.has(name)) throw mistake(at, `The entity ${quote(name)} contains itself.`);
    try {
      enforceLimit(this.limits, 'configDepth', this.open.size + 1);
      enforceLimit(this.limits, 'configSize', (this.expanded += value.length));
    } catch (error) {
      throw explain(error, `${describePosition(at)}: the entities expand too far`, { path: at.file });
    }
    return value;
  }
}
