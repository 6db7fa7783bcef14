// What has been fetched waits in a hidden folder beside the archive, from which a later call goes on.
import { disk } from '#disk';
import { digest } from '#digest';
import { JpakIndex } from '../../formats/jpak/jpak-index.js';
import { unlessMissing } from '../../io/disk/file-system.js';
import { writeFailure } from '../../io/disk/write-failure.js';
import { placeParts } from '../../io/parts.js';
import { type Bytes, concat } from '../../lib/bytes/bytes.js';
import { spanOf, without } from '../../lib/bytes/spans.js';
import { corrupt } from '../../lib/errors.js';
import { type VirtualStream, lengthOfRead } from '../../lib/streams/virtual-stream.js';
import { CacheLedger, type CacheStore } from '../cache/cache-ledger.js';
import { CachedFile } from '../cache/cached-file.js';
import { type StoredContent, rangeOf, recordedContents } from '../contents.js';
import { blobsOf } from '../blobs.js';
import { contextFor } from './copy.js';
import type { PullOptions } from './pull-options.js';
import { Stock } from './stock.js';

/** The names of one build's items begin with this. */
const prefixOf = async (identity: Uint8Array): Promise<string> =>
  `${(await digest.sha256(identity as Bytes)).slice(0, 32)}.`;
const PREFIX = /^[\da-f]{32}\./;

/** What is stashed of a build, as far as it goes. */
function streamOf(file: CachedFile, size: number): VirtualStream {
  const read = async (offset = 0, length?: number): Promise<Bytes> => {
    const end = offset + lengthOfRead(size, offset, length);
    const spans = file.under({ start: offset, end });
    const pieces = spans.map((span) =>
      file.read({ start: Math.max(offset, span.start), end: Math.min(end, span.end) }),
    );
    const bytes = concat((await Promise.all(pieces)).flatMap((piece) => piece ?? []));
    if (bytes.length !== end - offset) throw corrupt('It was not downloaded');
    return bytes;
  };
  return { size, read, close: async () => {} };
}

/** The whole files in the paused download of a build. */
async function contentsOf(file: CachedFile, options: PullOptions): Promise<StoredContent[]> {
  const size = file.index.at(-1)?.end ?? 0;
  const index = await JpakIndex.open(streamOf(file, size), {
    ...contextFor(options),
    joinParts: async (parts) => streamOf(file, placeParts(parts, size).at(-1)?.end ?? size),
  });
  if (!index) return [];
  return recordedContents(index, blobsOf(index), await index.openHashes().read()).filter((content) => {
    const span = spanOf(rangeOf(content));
    return without(span, file.under(span)).length === 0;
  });
}

/**
 * Until `startWriting`, what is added stays in memory, so that a check changes nothing on the disk. Nothing is synced:
 * each item has a checksum, and one that a crash has spoilt is fetched again.
 */
export class Stash {
  readonly folder: string;
  readonly #unwritten: Map<string, Bytes>;
  readonly #prefixes = new Map<JpakIndex, string>();
  #isWriting = false;

  /** It begins with what an `earlier` one has in memory. */
  constructor(archive: string, earlier?: Stash) {
    this.folder = disk.path.join(disk.path.dirname(archive), `.${disk.path.basename(archive)}.pull`);
    this.#unwritten = new Map(earlier ? earlier.#unwritten : []);
  }

  /** Whether it has nothing of any build. */
  get isEmpty(): boolean {
    return !this.#names().some((name) => PREFIX.test(name));
  }

  /** What has been fetched of one build. */
  async open(identity: Uint8Array, onFailure: (error: unknown) => void): Promise<CachedFile> {
    return this.#fileOf(await prefixOf(identity), onFailure);
  }

  /** What paused downloads of other builds hold. A release often comes out while a long one is under way. */
  async stocksBesides(identity: Uint8Array, options: PullOptions): Promise<Stock[]> {
    const prefixes = new Set(this.#names().flatMap((name) => PREFIX.exec(name) ?? []));
    prefixes.delete(await prefixOf(identity));
    const stocks: Stock[] = [];
    for (const prefix of prefixes) {
      const contents = await contentsOf(
        this.#fileOf(prefix, () => {}),
        options,
      ).catch(() => []);
      if (contents.length === 0) continue;
      this.#prefixes.set(contents[0].index, prefix);
      stocks.push(new Stock(contents));
    }
    return stocks;
  }

  /** Drops what was fetched of other builds than this, unless some of the `reused` contents are theirs. */
  async startWriting(identity: Uint8Array, reused: readonly StoredContent[]): Promise<void> {
    const kept = new Set([await prefixOf(identity), ...reused.map(({ index }) => this.#prefixes.get(index))]);
    for (const name of this.#names())
      if (PREFIX.test(name) && !kept.has(PREFIX.exec(name)![0]))
        await disk.fs.promises.unlink(this.#pathOf(name));
    this.#isWriting = true;
    const present = new Set(this.#names());
    for (const [name, bytes] of this.#unwritten) if (!present.has(name)) await this.#write(name, bytes);
    this.#unwritten.clear();
  }

  async holds(identity: Uint8Array): Promise<boolean> {
    const prefix = await prefixOf(identity);
    return this.#names().some((name) => name.startsWith(prefix));
  }

  clear(): Promise<void> {
    return disk.fs.promises.rm(this.folder, { recursive: true, force: true });
  }

  #pathOf(name: string): string {
    return disk.path.join(this.folder, name);
  }

  #names(): string[] {
    return unlessMissing(() => disk.fs.readdirSync(this.folder)) ?? [];
  }

  async #write(name: string, bytes: Bytes): Promise<void> {
    const { promises } = disk.fs;
    if (!this.#isWriting) return void this.#unwritten.set(name, bytes);
    try {
      await promises.mkdir(this.folder, { recursive: true });
      await promises.writeFile(this.#pathOf(name), bytes);
    } catch (error) {
      await promises.rm(this.#pathOf(name), { force: true }).catch(() => {});
      throw writeFailure(error, this.folder);
    }
  }

  #fileOf(prefix: string, onFailure: (error: unknown) => void): CachedFile {
    const { fs } = disk;
    const unwritten = this.#unwritten;
    const sizeOf = (name: string): number =>
      unwritten.get(name)?.length ?? unlessMissing(() => fs.statSync(this.#pathOf(name)))?.size ?? 0;
    const store: CacheStore = {
      list: () =>
        [...new Set([...this.#names(), ...unwritten.keys()])]
          .filter((name) => name.startsWith(prefix))
          .map((name) => ({ name, type: 'file', size: sizeOf(name) })),
      readFile: async (name) =>
        unwritten.get(name) ?? new Uint8Array(await fs.promises.readFile(this.#pathOf(name))),
      writeFile: (name, bytes) => this.#write(name, bytes),
      // What is found to be wrong goes even in a check, or it would fail every later one.
      remove: async (name) => void (unwritten.delete(name) || (await fs.promises.unlink(this.#pathOf(name)))),
    };
    return new CachedFile(new CacheLedger(store, Infinity), prefix, onFailure);
  }
}
