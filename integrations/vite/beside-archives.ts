// `pack` looks for signing keys in the assets. This has the same search look at the rest of what Vite publishes.
import { existsSync } from 'node:fs';
import { HardDiskSource, printable } from '../../index.js';
import { KeySearch, keyWouldShip } from '../../packer/shipping/key-search.js';

/** Fails for any signing key that is written in full, and for the bare digits of the build's own. */
export class KeyGuard {
  readonly #search: KeySearch;

  constructor(signingKey: string | undefined) {
    this.#search = new KeySearch(signingKey, true);
  }

  /** `where` begins a sentence. */
  check(where: string, contents: string | Uint8Array): void {
    if (this.#search.isIn(typeof contents === 'string' ? Buffer.from(contents) : contents))
      throw keyWouldShip(printable(where));
  }

  async checkPublicFolder(folder: string): Promise<void> {
    if (!existsSync(folder)) return;
    const source = new HardDiskSource(folder);
    try {
      for (const path of source.getFiles('', { recurse: true }))
        if (await this.#search.isInStream(source.open(path)))
          throw keyWouldShip(printable(`"${path}" in the public folder`));
    } finally {
      await source.close();
    }
  }
}
