import { digest } from '#digest';
import { runtime } from '#runtime';
import { zlib } from '#zlib';
import { createAes } from '../../filters/aes/aes-type.js';
import { createBlob } from '../../filters/blob/create-blob.js';
import { concat, encodeText, fromHex } from '../../lib/bytes/bytes.js';
import { enforceLimit } from '../../lib/limits.js';
import type { WriteJob, WriteSummary } from '../../lib/plugins/archive-format.js';
import { Keys, PASSWORD_ROUNDS, type Secret, parseSecret } from '../../lib/secret.js';
import { withOutput } from '../../lib/streams/virtual-stream.js';
import { BlobWriter } from './blob-writer.js';
import { ChainSet } from './chain-set.js';
import type { Lock } from './container.js';
import { contentIdOf } from './content-id.js';
import { arrangeRows, encodeHashes, encodeIndex } from './index-writer.js';
import {
  BINDING_SIZE,
  CHECK_KEY,
  HEADER,
  INDEX_KEY,
  SECRET_KINDS,
  SIGNATURE,
  TRAILER,
  VERSION,
  ownChecksum,
  withOwnChecksum,
} from './layout.js';
import { PreviousArchive } from './previous-archive.js';
import { Sink } from './sink.js';

const INDEX_LEVEL = 6;

async function createLock(given: Secret | undefined): Promise<Lock> {
  const secret = given === undefined ? undefined : parseSecret(given);
  const salt = secret ? digest.random(16) : new Uint8Array(16);
  const rounds = secret?.kind === 'password' ? PASSWORD_ROUNDS : 0;
  const keys = secret && new Keys(secret, { salt, rounds });
  const header = HEADER.write({
    signature: SIGNATURE,
    version: VERSION,
    secret: SECRET_KINDS.indexOf(secret?.kind),
    features: 0,
    rounds,
    salt,
    keyCheck: keys ? (await keys.derive(CHECK_KEY)).subarray(0, 16) : new Uint8Array(16),
    checksum: 0,
  });
  return {
    header: withOwnChecksum(header),
    keys,
    ownFilters: keys ? [await createAes(await keys.derive(INDEX_KEY))] : [],
  };
}

const ownBinding = (lock: Lock): Uint8Array =>
  lock.keys ? digest.random(BINDING_SIZE) : new Uint8Array(BINDING_SIZE);

async function writeHashes(
  sink: Sink,
  lock: Lock,
  hashes: Uint8Array,
): Promise<{
  hashesOffset: number;
  hashesStoredSize: number;
  hashesChecksum: number;
  hashesBinding: Uint8Array;
}> {
  const hashesOffset = sink.position;
  const binding = ownBinding(lock);
  const { output, record } = createBlob((chunk) => sink.write(chunk), lock.ownFilters, {
    binding,
    checksummed: !lock.keys,
  });
  await withOutput(output, () => output.write(hashes));
  return {
    hashesOffset,
    hashesStoredSize: sink.position - hashesOffset,
    hashesChecksum: record.checksum ?? 0,
    hashesBinding: binding,
  };
}

async function writeIndexAndTrailer(sink: Sink, lock: Lock, index: Uint8Array): Promise<void> {
  const deflated = await zlib.deflate(index, INDEX_LEVEL);
  const indexOffset = sink.position;
  const indexBinding = ownBinding(lock);
  let indexChecksum = 0;
  const write = (chunk: Uint8Array): Promise<void> => {
    indexChecksum = runtime.crc32(chunk, indexChecksum);
    return sink.write(chunk);
  };
  const { output } = createBlob(write, lock.ownFilters, {
    binding: concat([lock.header, indexBinding]),
    checksummed: false,
  });
  await withOutput(output, () => output.write(deflated));

  const trailer = TRAILER.write({
    indexOffset,
    indexStoredSize: sink.position - indexOffset,
    indexDeflatedSize: deflated.length,
    indexSize: index.length,
    indexBinding,
    indexChecksum,
    extensionChecksum: 0,
    headerChecksum: ownChecksum(lock.header),
    checksum: 0,
  });
  await sink.write(withOwnChecksum(trailer));
}

/** Writes a .jpak from front to back, without ever seeking. */
export async function writeJpak(job: WriteJob): Promise<WriteSummary> {
  const { items, patch } = job;
  const previous = await PreviousArchive.open(job);
  const lock = previous?.lock ?? (await createLock(job.secret));
  const sink = new Sink(job.output);
  await sink.write(lock.header);

  const chains = new ChainSet(job.plugins, lock.keys);
  const writer = new BlobWriter(job, sink, chains, previous);
  await writer.writeAll(items.filter((item) => item.type === 'file'));
  const { blobs } = writer;

  const contentId =
    patch?.contentId ??
    (await contentIdOf(items.map((item) => ({ path: item.path, hash: blobs.get(item)?.hash }))));
  const rows = arrangeRows(items, blobs);
  const hashes = await writeHashes(sink, lock, encodeHashes(rows));
  const index = encodeIndex(
    rows,
    chains.all,
    { entries: rows.length, contentId: fromHex(contentId), ...hashes },
    patch?.baseId,
  );
  enforceLimit(job.limits, 'configSize', encodeText(JSON.stringify(chains.all)).length);
  enforceLimit(job.limits, 'indexSize', index.length);
  await writeIndexAndTrailer(sink, lock, index);
  return { contentId, ...writer.counts };
}
