import type { FileSource } from '../../index.js';

const sourceNumbers = new WeakMap<FileSource, number>();
let sourcesSeen = 0;

function numberOf(source: FileSource): number {
  if (!sourceNumbers.has(source)) sourceNumbers.set(source, ++sourcesSeen);
  return sourceNumbers.get(source)!;
}

/**
 * One string for all the paths that lead to one stored file at this moment, plain or defined.
 * `undefined` if there is none.
 */
export function identityOf(source: FileSource, path: string): string | undefined {
  if (source.stat(path)?.type !== 'file') return undefined;
  const [winner] = source.which(path);
  return `${numberOf(winner.source)}/${winner.path}`;
}
