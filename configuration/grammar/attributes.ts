import { quote } from '../../lib/errors.js';
import { suggestNames } from '../../lib/paths/nearest-name.js';
import { fold } from '../../lib/paths/fold.js';
import {
  type OptionDescription,
  type OptionValue,
  type OptionValues,
  parseOption,
} from '../../lib/plugins/options.js';
import type { NamedValues } from './named-values.js';
import type { XmlAttribute, XmlElement } from './parse-xml.js';
import { type Position, checkAt, mistake } from './position.js';

/** An option as XML checks need it. */
export type AttributeDescription = Omit<OptionDescription, 'label'>;

/** An option's name as XML usually spells it. */
const spelled = ({ name }: AttributeDescription): string => name[0].toUpperCase() + name.slice(1);

/** The items of a value that separates them with `;`. */
export function splitList(value: OptionValue): string[] {
  return String(value)
    .split(';')
    .map((item) => item.trim())
    .filter(Boolean);
}

/** The attributes of one element, whatever their letter case. */
export class Attributes {
  private readonly byKey = new Map<string, XmlAttribute>();

  constructor(
    private readonly element: XmlElement,
    private readonly values: NamedValues,
  ) {
    for (const attribute of element.attributes) {
      if (this.has(attribute.name)) {
        throw mistake(attribute.at, `The attribute ${quote(attribute.name)} is given twice.`);
      }
      this.byKey.set(fold(attribute.name), attribute);
    }
  }

  has(name: string): boolean {
    return this.byKey.has(fold(name));
  }

  /** Where the attribute is, or else its element. */
  positionOf(name: string): Position {
    return (this.byKey.get(fold(name)) ?? this.element).at;
  }

  /** A value before its variables are filled in. Empty if it is left out. */
  written(name: string): string {
    return this.byKey.get(fold(name))?.value() ?? '';
  }

  /** One value, with variables filled in, trimmed and of its described type. An empty one counts as left out. */
  get(option: AttributeDescription, owner = `<${this.element.name}>`): OptionValue | undefined {
    const at = this.positionOf(option.name);
    const value = this.values.substitute(this.written(option.name), at).trim() || option.default;
    const name = spelled(option);
    if (value !== undefined)
      return checkAt(at, () => parseOption({ ...option, name, label: name }, value, owner));
    // An empty key must not come to mean that nothing is checked.
    if (!option.required && !(option.name === 'publicKey' && this.has(option.name))) return undefined;
    throw mistake(at, `The attribute ${quote(name)} is needed for ${owner}, and cannot be empty.`);
  }

  /** The values of all these options that have one, by their described names. */
  getAll(options: readonly AttributeDescription[], owner?: string): OptionValues {
    const entries = options.map((option) => [option.name, this.get(option, owner)]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  /** Refuses any attribute but these. */
  allowOnly(options: readonly AttributeDescription[], owner = `<${this.element.name}>`): void {
    const known = [...new Set(options.map(spelled))];
    for (const { name, at } of this.byKey.values()) {
      if (known.some((candidate) => fold(candidate) === fold(name))) continue;
      throw mistake(at, `There is no attribute ${quote(name)} for ${owner}. ${suggestNames(name, known)}`);
    }
  }
}
