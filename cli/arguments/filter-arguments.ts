import { InvalidArgumentError } from 'commander';
import type { FilterSpec, PackRule } from '../../index.js';

/** Adds `id[:option=value]…` to a chain. `none` adds nothing, and so gives the empty chain. */
export function addFilter(text: string, chain: readonly FilterSpec[] = []): FilterSpec[] {
  const [, type, rest] = /^([^:=]+)(?::(.+))?$/s.exec(text) ?? [];
  // Only a separator that a name and "=" follow starts an option, so a value may hold ":" and ",".
  const options = (rest?.split(/[:,](?=[\w-]+=)/) ?? []).map((option) => /^([\w-]+)=(.*)$/s.exec(option));
  if (!type || !options.every((option) => option !== null && option[1] !== 'type')) {
    throw new InvalidArgumentError('Write a filter as id or id:option=value, such as deflate:level=9.');
  }
  if (text.toLowerCase() === 'none') return [...chain];
  return [...chain, { type, ...Object.fromEntries(options.map((option) => option!.slice(1))) }];
}

/** Adds `glob=filter` to the rules. A glob that is given again makes its chain longer. */
export function addRule(text: string, rules: readonly PackRule[] = []): PackRule[] {
  const [, pattern, filter] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!pattern) throw new InvalidArgumentError('Write a rule as glob=filter, such as "*.ogg=none".');
  const earlier = rules.find((rule) => rule.pattern === pattern);
  const rule = { pattern, filters: addFilter(filter, earlier?.filters) };
  return earlier ? rules.map((each) => (each === earlier ? rule : each)) : [...rules, rule];
}
