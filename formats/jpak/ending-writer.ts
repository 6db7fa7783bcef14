// What follows the files of a .jpak: its own blobs, the index, the extension and the trailer.
import { digest } from '#digest';
import { runtime } from '#runtime';
import { zlib } from '#zlib';
import { createBlob } from '../../filters/blob/create-blob.js';
import { type Bytes, concat } from '../../lib/bytes/bytes.js';
import { type Limits, enforceLimit } from '../../lib/limits.js';
import { withOutput } from '../../lib/streams/virtual-stream.js';
import type { Lock } from './container.js';
import { joinSections } from './join-sections.js';
import { BINDING_SIZE, OWN_BLOB, TRAILER, ownChecksum, withOwnChecksum } from './layout.js';
import { secretBinding } from './repeating.js';
import type { Sections } from './sections.js';
import type { Sink } from './sink.js';

const INDEX_LEVEL = 6;

const ownBinding = async ({ keys, repeating }: Lock, bytes: Uint8Array): Promise<Uint8Array> =>
  keys ? secretBinding(repeating, await digest.sha256(bytes as Bytes)) : new Uint8Array(BINDING_SIZE);

/** Returns the record that says where it lies. */
export async function writeOwnBlob(sink: Sink, lock: Lock, bytes: Uint8Array): Promise<Bytes> {
  const offset = sink.position;
  const binding = await ownBinding(lock, bytes);
  const { output, record } = createBlob((chunk) => sink.write(chunk), lock.ownFilters, {
    binding,
    checksummed: !lock.keys,
  });
  await withOutput(output, () => output.write(bytes));
  return OWN_BLOB.write({
    offset,
    storedSize: sink.position - offset,
    checksum: record.checksum ?? 0,
    binding,
  });
}

export async function writeEnding(
  sink: Sink,
  lock: Lock,
  sections: { index: Sections; extension: Sections },
  limits: Limits,
): Promise<void> {
  const [index, extension] = [sections.index, sections.extension].map(joinSections);
  enforceLimit(limits, 'configSize', sections.index.get('chns')![0].length);
  enforceLimit(limits, 'indexSize', Math.max(index.length, extension.length));
  const deflated = await zlib.deflate(index, INDEX_LEVEL);
  const indexOffset = sink.position;
  const indexBinding = await ownBinding(lock, deflated);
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
    extensionChecksum: runtime.crc32(extension),
    headerChecksum: ownChecksum(lock.header),
    checksum: 0,
  });
  await sink.write(concat([extension, withOwnChecksum(trailer)]));
}
