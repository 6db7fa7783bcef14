import { type FileSource, Vfs, pathKey } from '../../index.js';

const sourceNumbers = new WeakMap<FileSource, number>();
let sourcesSeen = 0;

function numberOf(source: FileSource): number {
  if (!sourceNumbers.has(source)) sourceNumbers.set(source, ++sourcesSeen);
  return sourceNumbers.get(source)!;
}

/** Where a lone source keeps a file, given the path that `stat` answered with. */
function storedPath(source: FileSource, path: string): string {
  const [, name, rest] = /^([^/:]*):(.*)$/s.exec(path) ?? [];
  const definition = Object.entries(source.definedPaths).find(
    ([known]) => name !== undefined && pathKey(known) === pathKey(name),
  );
  return definition ? (source.stat(`/${definition[1]}/${rest}`)?.path ?? path) : path;
}

/**
 * One string for all the paths that lead to one stored file at this moment, plain or defined.
 * `undefined` if there is none.
 */
export function identityOf(source: FileSource, path: string): string | undefined {
  const entry = source.stat(path);
  if (entry?.type !== 'file') return undefined;
  const stored = source instanceof Vfs ? source.which(path)[0].path : storedPath(source, entry.path);
  return `${numberOf(entry.source)}/${stored}`;
}
