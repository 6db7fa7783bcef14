import type { Found } from '../../lib/found.js';
import type { ArchiveIndex } from '../archive-index.js';

/** A name in an archive. It remembers its index, because a rebuilt archive gets a new one. */
export class IndexedEntry implements Found {
  constructor(
    readonly index: ArchiveIndex,
    readonly path: string,
    readonly type: Found['type'],
    readonly size: number,
  ) {}

  get version(): number {
    return this.index.revisions?.get(this.path) ?? 0;
  }
}
