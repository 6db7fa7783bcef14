// An archive format: "BNDL", the length of a table as 32 bits, the table as JSON, and then the files.
import { VfsError } from 'jade-vfs';

const SIGNATURE = 'BNDL';
const HEAD_SIZE = 8;
const PIECE_SIZE = 2 ** 20;

async function probe(archive, { limits, signal }) {
  const head = await archive.read(0, HEAD_SIZE, { signal });
  if (head.length < HEAD_SIZE || new TextDecoder().decode(head.subarray(0, 4)) !== SIGNATURE)
    return undefined;
  const tableSize = new DataView(head.buffer).getUint32(4, true);
  if (tableSize > limits.indexSize)
    throw new VfsError('ERR_VFS_LIMIT', 'The table is past limits.indexSize.');
  const table = await archive.read(HEAD_SIZE, tableSize, { signal });
  try {
    let end = HEAD_SIZE + tableSize;
    const entries = JSON.parse(new TextDecoder().decode(table)).map(({ path, type, size }) => {
      end += size;
      return { path, type, size, offset: end - size };
    });
    return { entries };
  } catch (cause) {
    throw new VfsError('ERR_VFS_CORRUPT', 'The table of the bundle is damaged. Pack it again.', { cause });
  }
}

async function write({ items, output, signal, advance }) {
  const table = new TextEncoder().encode(JSON.stringify(items, ['path', 'type', 'size']));
  const head = new TextEncoder().encode(SIGNATURE.padEnd(HEAD_SIZE));
  new DataView(head.buffer).setUint32(4, table.length, true);
  await output.write(head);
  await output.write(table);
  for (const item of items.filter(({ type }) => type === 'file')) {
    const stream = item.open();
    try {
      for (let offset = 0; offset < item.size; offset += PIECE_SIZE) {
        const piece = await stream.read(offset, PIECE_SIZE, { signal });
        await output.write(piece);
        advance(item, piece.length);
      }
    } finally {
      await stream.close();
    }
  }
}

/** @type {import('jade-vfs').Plugin} */
export default {
  formats: [{ id: 'bundle', label: 'Bundle', probe, writer: { features: [], write } }],
};
