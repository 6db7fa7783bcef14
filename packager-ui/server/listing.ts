import { type EntryDetails, type FileSource, type OpenProject, StorageSource } from '../../index.js';
import { chosenChain, ruleChooser } from './chains.js';
import type { Chain, FileRow, Listing } from './protocol.js';

/** How a file lies in an archive. A .jpak records its `chain`; other formats have a `method` of their own. */
interface Stored {
  size: number;
  storedSize: number;
  chain?: string;
  method?: string;
}

function storedOf(details: Omit<EntryDetails, 'hash'>): Stored {
  const { size, storedSize, filters } = details;
  const chain = chosenChain(details);
  return chain
    ? { size, storedSize, chain: JSON.stringify(chain) }
    : { size, storedSize, method: filters.join(' → ') || 'none' };
}

/** What is known of how files are stored: from the last build, or else from the archives that they come from. */
export class StoredSizes {
  readonly #byArchive = new WeakMap<FileSource, Map<string, Stored>>();
  #built = new Map<string, Stored>();

  /** Takes note of the archive that was just built. */
  async learn(archive: StorageSource): Promise<void> {
    this.#built = new Map();
    for (const path of archive.getFiles('', { recurse: true })) {
      this.#built.set(path.replace(/^\//, ''), storedOf(await archive.details(path, { hash: false })));
    }
  }

  inBuild(path: string, size: number): Stored | undefined {
    const known = this.#built.get(path);
    return known?.size === size ? known : undefined;
  }

  /** Not a promise once it is known, since 100,000 waits would be most of an edit's time. */
  inArchive(archive: StorageSource, path: string): Stored | Promise<Stored> {
    if (!this.#byArchive.has(archive)) this.#byArchive.set(archive, new Map());
    const files = this.#byArchive.get(archive)!;
    return (
      files.get(path) ??
      archive.details(path, { hash: false }).then((details) => files.set(path, storedOf(details)).get(path)!)
    );
  }
}

/** Every name of a project. `filters` is its default chain. */
export async function listingOf(open: OpenProject, filters: Chain, sizes: StoredSizes): Promise<Listing> {
  const { rules = [] } = open.project;
  const ruleFor = ruleChooser(rules);
  const chains = [filters, ...rules.map((rule) => rule.filters)].map((chain) => JSON.stringify(chain));
  const origins = new Map<FileSource, number>();
  const listing: Listing = { folders: [], files: [], origins: [] };

  // A stored size lapses when the user chooses other filters for the file.
  const holds = ({ chain }: Stored, rule: number): boolean =>
    chain === undefined ? rule < 0 && !open.project.filters : chain === chains[rule + 1];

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
      const found =
        sizes.inBuild(path, size) ??
        (source instanceof StorageSource ? sizes.inArchive(source, originalPath) : undefined);
      const stored = found instanceof Promise ? await found : found;
      const row: FileRow = [path, size, -1, ruleFor(path), origins.get(source)!];
      if (stored && holds(stored, row[3])) {
        row[2] = stored.storedSize;
        if (stored.method) row[5] = stored.method;
      }
      listing.files.push(row);
    }
  };
  await visit('');
  return listing;
}
