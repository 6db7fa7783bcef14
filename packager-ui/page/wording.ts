import type { Chain, Setup } from '../server/protocol.js';

export { count } from '../count.js';

export const percent = (part: number, whole: number): string =>
  whole ? `${Math.round((100 * part) / whole)}%` : '–';

/** A chain in a few words, with the options that are not at their defaults: `delta (stride 2) → deflate`. */
export function chainText(chain: Chain, { filters }: Setup): string {
  const steps = chain.map((spec) => {
    const changed = (filters.find(({ id }) => id === spec.type)?.options ?? [])
      .filter((option) => spec[option.name] !== undefined && spec[option.name] !== option.default)
      .map(({ name }) => `${name} ${spec[name]}`);
    return changed.length > 0 ? `${spec.type} (${changed.join(', ')})` : spec.type;
  });
  return steps.join(' → ') || 'none';
}

/** The last part of a path on disk. */
export const baseName = (path: string): string => /[^/\\]*$/.exec(path)![0];

export const duration = (milliseconds: number): string =>
  milliseconds < 1000
    ? `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`
    : `${(milliseconds / 1000).toFixed(2)} s`;
