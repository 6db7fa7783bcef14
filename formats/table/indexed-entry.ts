import type { Found } from '../../lib/found.js';
import type { ArchiveIndex } from '../archive-index.js';

/** For an archive that was reloaded: by path, how many reloads have changed the file. */
export const revisionsOf = new WeakMap<ArchiveIndex, ReadonlyMap<string, number>>();

/** A name in an archive. It remembers its index, because a rebuilt archive gets a new one. */
export class IndexedEntry implements Found {
  constructor(
    readonly index: ArchiveIndex,
    readonly path: string,
    readonly type: Found['type'],
    readonly size: number,
  ) {}

  get version(): number {
    return revisionsOf.get(this.index)?.get(this.path) ?? 0;
  }
}
