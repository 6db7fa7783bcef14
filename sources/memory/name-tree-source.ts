import { FileSource } from '../../lib/file-source.js';
import type { Found } from '../../lib/found.js';
import { NameTree } from '../../lib/paths/name-tree.js';

/** A source that keeps all its names in memory, wherever its bytes are. */
export abstract class NameTreeSource<F extends Found> extends FileSource<F> {
  /** @internal */
  protected readonly names = new NameTree<F>((path) => ({ path, type: 'directory' }) as F);

  protected lookUp(path: string): F | undefined {
    return this.names.get(path);
  }

  protected listFolder(folder: F): F[] {
    return this.names.list(folder.path);
  }

  protected override spellingsOf(folder: F, name: string): readonly F[] {
    return this.names.spellings(folder.path, name);
  }
}
