// How which and conflicts show the layers that have a part in a path.
import { type FileSource, type Provider, Vfs } from '../../index.js';

/** A `Provider` as data. */
export interface Part {
  source: string;
  path: string;
  deleted: boolean;
}

/** A folder or an archive is one layer. */
export function asLayers(source: FileSource): Vfs {
  if (source instanceof Vfs) return source;
  const vfs = new Vfs({ name: source.name });
  vfs.mount(source, { keepOpen: true });
  return vfs;
}

/** Names each source, so that the result can be printed as JSON. */
export function partsOf(providers: readonly Provider[]): Part[] {
  return providers.map(({ source, path, deleted }) => ({ source: source.name, path, deleted }));
}

/** One row a layer: what it does, its name, and its own spelling of the path. */
export function partRows(parts: readonly Part[], isFolder = false): string[][] {
  const cut = parts.findIndex(({ deleted }) => deleted);
  const roleAt = (rank: number): string => {
    if (parts[rank].deleted) return 'deletes';
    if (isFolder && (cut < 0 || rank < cut)) return 'merged';
    return rank === 0 ? 'wins' : 'hidden';
  };
  return parts.map(({ source, path }, rank) => [roleAt(rank), source, path]);
}
