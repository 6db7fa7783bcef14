import { VfsError, quote } from '../../lib/errors.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import type { Item } from './inventory.js';
import type { Entry } from '../write-archive.js';

function openSteady(item: Item): VirtualStream {
  const stream = item.open();
  return {
    size: stream.size,
    async read(offset = 0, length, options) {
      const bytes = await stream.read(offset, length, options);
      if (offset + bytes.length < stream.size || !item.hasChanged()) return bytes;
      const message = `${quote(item.path)} was written to in the meantime. Try again when nothing changes it.`;
      throw new VfsError('ERR_VFS_CHANGED', message, { path: item.path });
    },
    close: () => stream.close(),
  };
}

/** The item, but the read that reaches its end fails if it has been written to since it was listed, even at the same size. */
export function steady(item: Item): Entry {
  const { path, type, size, diskInput } = item;
  return {
    path,
    type,
    size,
    open: () => openSteady(item),
    diskInput: diskInput && { ...diskInput, hasChanged: () => item.hasChanged() },
  };
}
