import type { FileSource } from '../../../lib/file-source.js';
import type { Found } from '../../../lib/found.js';
import { joinPath } from '../../../lib/paths/path.js';
import type { VirtualStream } from '../../../lib/streams/virtual-stream.js';
import { versionOf } from '../../../lib/version-of.js';
import { NameTreeSource } from '../../memory/name-tree-source.js';

/** One folder of another source, as a layer with a name of its own that takes no writes. It leaves that source open. */
export class Subfolder extends NameTreeSource<Found> {
  readonly #holder: FileSource;
  readonly #folder: string;

  constructor(holder: FileSource, folder: string, name: string) {
    super({ name });
    this.#holder = holder;
    this.#folder = folder;
    this.#scan('');
  }

  protected override get namesAreFixed(): boolean {
    return true;
  }

  protected openFound({ path }: Found): VirtualStream {
    return this.#holder.open(this.#inHolder(path));
  }

  protected override madeFrom({ path }: Found): { source: FileSource; path: string } {
    return { source: this.#holder, path: this.#inHolder(path) };
  }

  protected override recheckFound({ path, type, version }: Found): boolean {
    const isThere = this.#holder.exists(this.#inHolder(path));
    if (type !== 'file' || (isThere && versionOf(this.#holder, this.#inHolder(path)) === version))
      return false;
    this.names.delete(path);
    if (isThere) this.#add(path);
    this.changed(path);
    return true;
  }

  #inHolder(path: string): string {
    return `${this.#folder}/${path}`;
  }

  #scan(folder: string): void {
    for (const { name } of this.#holder.list(this.#inHolder(folder))) this.#add(joinPath(folder, name));
  }

  #add(path: string): void {
    const { type, size, modified } = this.#holder.stat(this.#inHolder(path))!;
    this.names.set({ path, type, size, modified, version: versionOf(this.#holder, this.#inHolder(path)) });
    if (type === 'directory') this.#scan(path);
  }
}
