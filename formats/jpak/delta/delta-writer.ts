import { digest } from '#digest';
import type { EncodedBlob } from '../../../filters/blob/blob-in-memory.js';
import { createBlob } from '../../../filters/blob/create-blob.js';
import { storedLength } from '../../../filters/blob/stored-blob.js';
import type { Bytes } from '../../../lib/bytes/bytes.js';
import { fromHex } from '../../../lib/bytes/hex.js';
import { quote } from '../../../lib/errors.js';
import type { PackItem, WriteJob } from '../../../lib/plugins/archive-format.js';
import { CHUNK_SIZE, withStream } from '../../../lib/streams/virtual-stream.js';
import { changedWhilePacking } from '../jobs/file-jobs.js';
import type { ActiveChain } from '../active-chain.js';
import type { ChainSet } from '../chain-set.js';
import { encodeByteColumn, encodeColumn } from '../encode-column.js';
import { encodePlacements } from '../encode-placements.js';
import type { Row, WrittenBlob } from '../index-writer.js';
import { joinSections } from '../join-sections.js';
import type { Chain } from '../layout.js';
import type { OlderFile, OlderVersion } from '../publish-job.js';
import { BlockHasher } from '../signing/block-hasher.js';
import type { Sink } from '../sink.js';
import { MOST_LITERALS, createDelta } from './create-delta.js';
import { BASE_HASH_SIZE } from './delta-layout.js';

/** A delta that is stored beside the whole file. Its `hash` is that of the file. */
export interface SpareDelta extends WrittenBlob {
  base: string;
}

/** A row of the list, and the checks of the result, cost about this much. */
const LEAST_SAVING = 64;

/** Makes the deltas of a patch, or those from older versions, and writes those that are smaller than their files. */
export class DeltaWriter {
  constructor(
    private readonly job: WriteJob,
    private readonly sink: Sink,
    private readonly chains: ChainSet,
  ) {}

  /** For a patch: the files that were written as deltas from `base`. The others are left to be written whole. */
  async writeInstead(files: readonly PackItem[], base: OlderVersion): Promise<Map<PackItem, WrittenBlob>> {
    const blobs = new Map<PackItem, WrittenBlob>();
    for (const item of files) {
      const older = base.get(item.path);
      if (!older) continue;
      const chain = await this.chains.activate(item.filters, true);
      const made = await this.#make(item, older, chain, true);
      if (!made || (await this.#fitsWhole(item, chain, storedLength(made.encoded.record) + LEAST_SAVING)))
        continue;
      const { hash, root, encoded } = made;
      const offset = await this.sink.writeBlob(encoded);
      blobs.set(item, { offset, record: encoded.record, chain: chain.position, hash, root });
      this.job.advance(item, item.size);
    }
    return blobs;
  }

  /** For `deltaFrom`: a delta for each file that an older version has with other contents, and nowhere with these. */
  async writeBeside(
    blobs: ReadonlyMap<PackItem, WrittenBlob>,
    versions: readonly OlderVersion[],
  ): Promise<SpareDelta[]> {
    const deltas: SpareDelta[] = [];
    const tried = new Set<string>();
    for (const version of versions) {
      const held = new Set([...version.values()].map(({ hash }) => hash));
      for (const [item, whole] of blobs) {
        const older = version.get(item.path);
        if (!older || held.has(whole.hash)) continue;
        const pair = `${whole.chain} ${whole.hash} ${older.hash}`;
        if (tried.has(pair)) continue;
        tried.add(pair);
        const made = await this.#make(item, older, await this.chains.activate(item.filters), false);
        if (made && made.hash !== whole.hash) throw changedWhilePacking(item);
        if (!made || storedLength(made.encoded.record) + LEAST_SAVING >= storedLength(whole.record)) continue;
        const offset = await this.sink.writeBlob(made.encoded);
        deltas.push({ ...whole, offset, record: made.encoded.record, base: older.hash });
      }
    }
    return deltas;
  }

  async #make(
    item: PackItem,
    older: OlderFile,
    chain: ActiveChain,
    withTable: boolean,
  ): Promise<{ encoded: EncodedBlob; hash: string; root: string | undefined } | undefined> {
    const { job } = this;
    job.signal?.throwIfAborted();
    if (item.size <= LEAST_SAVING) return undefined;
    const hasher = await digest.createSha256();
    const blocks = withTable ? new BlockHasher() : undefined;
    let root: string | undefined;
    const onChunk = async (chunk: Bytes): Promise<void> => {
      hasher.update(chunk);
      await blocks?.add(chunk);
    };
    const ending = async (): Promise<Uint8Array | undefined> => {
      const hashes = await blocks?.finish();
      root = hashes?.root;
      return hashes?.table;
    };
    const delta = await withStream(older.open(), (base) =>
      withStream(item.open(), (target) => createDelta(base, target, { onChunk, ending }, job)),
    );
    if (delta) {
      const hash = hasher.finish();
      return { encoded: await chain.encodeBare(delta, await digest.sha256(delta)), hash, root };
    }
    const message = `${quote(item.path)} goes whole: it has changed too much for a delta, which holds at most ${MOST_LITERALS / 2 ** 20} MiB of new bytes.`;
    job.warn({ message, path: item.path });
    return undefined;
  }

  /** Whether the whole file takes at most `most` bytes. It is encoded only as far as it takes to tell. */
  async #fitsWhole(item: PackItem, chain: ActiveChain, most: number): Promise<boolean> {
    let size = 0;
    const count = async (chunk: Uint8Array): Promise<void> => void (size += chunk.length);
    const { output } = createBlob(count, chain.instances, await chain.settingsFor('0'.repeat(64)));
    return withStream(item.open(), async (stream) => {
      for (let offset = 0; offset < stream.size && size <= most; offset += CHUNK_SIZE)
        await output.write(await stream.read(offset, CHUNK_SIZE, this.job));
      await output.close();
      return size <= most;
    });
  }
}

/** What `readDeltaList` reads. */
export function encodeDeltaList(
  deltas: readonly SpareDelta[],
  rows: readonly Row[],
  chains: readonly Chain[],
): Bytes {
  const entries = new Map(rows.map(({ blob }, number) => [`${blob?.chain} ${blob?.hash}`, number]));
  const placed = deltas.map(({ offset, record }) => ({ start: offset, size: record.sizes[0], record }));
  const baseOf = ({ base }: SpareDelta): Uint8Array => fromHex(base.slice(0, 2 * BASE_HASH_SIZE));
  return joinSections(
    new Map([
      ['entr', [encodeColumn(deltas, ({ chain, hash }) => entries.get(`${chain} ${hash}`)!)]],
      ['from', [encodeByteColumn(deltas, BASE_HASH_SIZE, baseOf)]],
      ...encodePlacements(placed, chains),
    ]),
  );
}
