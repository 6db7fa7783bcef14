import type { FileSource } from '../../lib/file-source.js';
import { sourcesBelow } from '../../lib/services/sources-below.js';
import { contentOf, lineageOf } from './lineage.js';

/**
 * The source with the file that a patch's delta at `path` starts from. The archives that the patch was made for are
 * asked first, so that a mod between them does no harm. A base without a content id, such as a folder, is the lowest
 * that has the file.
 */
export function deltaBaseOf(patch: FileSource, path: string): FileSource | undefined {
  const below = sourcesBelow(patch);
  const ancestors: FileSource[] = [];
  let wanted = lineageOf(patch).baseId;
  for (const source of below) {
    if (wanted === undefined || contentOf(source) !== wanted) continue;
    ancestors.push(source);
    wanted = lineageOf(source).baseId;
  }
  return [...ancestors, ...below.reverse()].find((source) => source.stat(`/${path}`)?.type === 'file');
}
