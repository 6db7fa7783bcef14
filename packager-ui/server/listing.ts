import { type FileSource, type OpenProject, StorageSource } from '../../index.js';
import { chosenChain, ruleChooser } from './chains.js';
import type { Chain, Listing } from './protocol.js';

/** Stored sizes that are known, each under its file's size and chain, so that it lapses when either changes. */
export class StoredSizes {
  readonly #byArchive = new WeakMap<FileSource, Map<string, { storedSize: number; chain?: string }>>();
  #built = new Map<string, { size: number; storedSize: number; chain?: string }>();

  /** Takes note of the archive that was just built. */
  async learn(archive: StorageSource): Promise<void> {
    this.#built = new Map();
    for (const path of archive.getFiles('', { recurse: true })) {
      const { size, storedSize, chain } = await archive.details(path, { hash: false });
      this.#built.set(path.replace(/^\//, ''), {
        size,
        storedSize,
        chain: JSON.stringify(chosenChain({ chain })),
      });
    }
  }

  inBuild(path: string, size: number, chain: string): number | undefined {
    const known = this.#built.get(path);
    return known?.size === size && (known.chain ?? chain) === chain ? known.storedSize : undefined;
  }

  async inArchive(archive: StorageSource, path: string, chain: string): Promise<number | undefined> {
    if (!this.#byArchive.has(archive)) this.#byArchive.set(archive, new Map());
    const files = this.#byArchive.get(archive)!;
    let known = files.get(path);
    if (!known) {
      const details = await archive.details(path, { hash: false });
      files.set(
        path,
        (known = { storedSize: details.storedSize, chain: JSON.stringify(chosenChain(details)) }),
      );
    }
    return (known.chain ?? chain) === chain ? known.storedSize : undefined;
  }
}

/** Every name of a project. `filters` is its default chain. */
export async function listingOf(open: OpenProject, filters: Chain, stored: StoredSizes): Promise<Listing> {
  const { rules = [] } = open.project;
  const ruleFor = ruleChooser(rules);
  const chains = [filters, ...rules.map((rule) => rule.filters)].map((chain) => JSON.stringify(chain));
  const origins = new Map<FileSource, number>();
  const listing: Listing = { folders: [], files: [], origins: [] };

  const visit = async (folder: string): Promise<void> => {
    for (const { name, type, size } of open.source.list(`/${folder}`)) {
      const path = folder ? `${folder}/${name}` : name;
      if (type === 'directory') {
        listing.folders.push(path);
        await visit(path);
        continue;
      }
      const { source, path: originalPath } = open.originOf(path)!;
      if (!origins.has(source)) origins.set(source, listing.origins.push(source.name) - 1);
      const rule = ruleFor(path);
      let storedSize = stored.inBuild(path, size, chains[rule + 1]);
      if (storedSize === undefined && source instanceof StorageSource) {
        storedSize = await stored.inArchive(source, originalPath, chains[rule + 1]);
      }
      listing.files.push([path, size, storedSize ?? -1, rule, origins.get(source)!]);
    }
  };
  await visit('');
  return listing;
}
