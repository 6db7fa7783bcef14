// Edits a .jpak as someone without its signing key can: every checksum is made right again.
import { openContainer } from '../../formats/jpak/container.js';
import { withFeatures } from '../../formats/jpak/create-lock.js';
import { writeEnding } from '../../formats/jpak/ending-writer.js';
import { splitSections } from '../../formats/jpak/sections.js';
import { Sink } from '../../formats/jpak/sink.js';
import { BytesStream } from '../../index.js';
import { resolveLimits } from '../../lib/limits.js';
import { collector } from './trees.js';

/** `edit` gets the sections of the `index` and the `extension`, the `features`, and the `body` before the index. */
export async function forged(archive, edit) {
  const limits = resolveLimits();
  const container = await openContainer(new BytesStream(new Uint8Array(archive)), { limits });
  const pieces = {
    index: splitSections(container.index),
    extension: splitSections(container.extension),
    features: container.features,
    body: Buffer.from(archive.subarray(0, container.trailer.indexOffset)),
  };
  await edit(pieces);
  const lock = withFeatures(container, pieces.features);
  const output = collector();
  const sink = new Sink(output);
  await sink.write(Buffer.concat([lock.header, pieces.body.subarray(lock.header.length)]));
  await writeEnding(sink, lock, pieces, limits);
  return output.bytes;
}

/** Sets one entry's value in a column, within the width that it has. */
export function setCell(column, count, entry, value) {
  for (let at = entry; at < column.length; at += count, value = Math.floor(value / 256))
    column[at] = value % 256;
}
