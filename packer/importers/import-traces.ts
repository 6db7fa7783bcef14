import { quote } from '../../lib/errors.js';
import { fold } from '../../lib/paths/fold.js';
import { cleanPath } from '../../lib/paths/path.js';
import type { LeftOut } from '../project/project-source.js';
import type { ImportResult } from './importing.js';

/** The files that importers have replaced, and for a file that one made, the first that it was made from. */
export function tracesOf(results: readonly ImportResult[]): {
  converted: LeftOut[];
  sourceOf(path: string): string | undefined;
} {
  const converted: LeftOut[] = [];
  const sources = new Map<string, string | undefined>();
  for (const { type, from, made } of results.filter(({ error }) => !error)) {
    const reason = `the importer ${quote(type)} converts it`;
    for (const { path } of from) converted.push({ path, kind: 'imported', reason });
    for (const { path } of made) sources.set(fold(path), from[0]?.path);
  }
  return {
    converted,
    sourceOf: (path) => (sources.size > 0 ? sources.get(fold(cleanPath(path))) : undefined),
  };
}
