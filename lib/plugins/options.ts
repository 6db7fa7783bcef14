import { VfsError, quote } from '../errors.js';
import { suggestNames } from '../paths/nearest-name.js';
import { fold } from '../paths/fold.js';

/** The value of one option. */
export type OptionValue = string | number | boolean;

/** Options by name. */
export type OptionValues = Record<string, OptionValue>;

/** One option of a filter or a source type. XML checks, the CLI's help and the GUI's forms are made from it. */
export interface OptionDescription {
  /** As the factory gets it. Users may write it in any letter case. */
  name: string;
  /** A few words for a form. */
  label: string;
  description?: string;
  type: 'string' | 'number' | 'integer' | 'boolean';
  required?: boolean;
  default?: OptionValue;
  min?: number;
  max?: number;
  /** For a string: the only values that it may have. */
  choices?: readonly string[];
}

const BOOLEANS = new Map([
  ...['true', 'yes', 'on', '1'].map((word) => [word, true] as const),
  ...['false', 'no', 'off', '0'].map((word) => [word, false] as const),
]);

/** Turns a value from code, or its text from XML or the command line, into the described type. */
export function parseOption(option: OptionDescription, value: unknown, owner: string): OptionValue {
  const text = String(value).trim();
  const refuse = (expected: string): never => {
    throw new VfsError(
      'EINVAL',
      `The option ${quote(option.name)} of ${owner} cannot be ${quote(text)}. ${expected}`,
    );
  };
  if (!['string', 'number', 'boolean'].includes(typeof value)) refuse(`It takes a ${option.type}.`);
  if (option.type === 'boolean') return BOOLEANS.get(fold(text)) ?? refuse('It takes "true" or "false".');
  if (option.type === 'string') {
    const { choices } = option;
    if (!choices) return String(value);
    return choices.find((choice) => fold(choice) === fold(text)) ?? refuse(suggestNames(text, choices));
  }
  const { min = -Infinity, max = Infinity } = option;
  const number = text === '' ? NaN : Number(text);
  const isWhole = option.type === 'integer';
  if ((isWhole ? Number.isInteger : Number.isFinite)(number) && number >= min && number <= max) return number;
  const range = (min > -Infinity ? ` from ${min}` : '') + (max < Infinity ? ` up to ${max}` : '');
  return refuse(`It takes a ${isWhole ? 'whole ' : ''}number${range}.`);
}

/** Checks the given options, and returns them under their proper names, in described order, with defaults. */
export function resolveOptions(
  described: readonly OptionDescription[],
  given: Record<string, unknown>,
  owner: string,
): OptionValues {
  const names = described.map((option) => option.name);
  const byKey = new Map<string, unknown>();
  for (const [name, value] of Object.entries(given)) {
    if (value === undefined) continue;
    if (!names.some((known) => fold(known) === fold(name))) {
      throw new VfsError(
        'EINVAL',
        `There is no option ${quote(name)} for ${owner}. ${suggestNames(name, names)}`,
      );
    }
    byKey.set(fold(name), value);
  }
  const values: OptionValues = {};
  for (const option of described) {
    const value = byKey.get(fold(option.name)) ?? option.default;
    if (value !== undefined) values[option.name] = parseOption(option, value, owner);
    else if (option.required)
      throw new VfsError('EINVAL', `The option ${quote(option.name)} is needed for ${owner}.`);
  }
  return values;
}
