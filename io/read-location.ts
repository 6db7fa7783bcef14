import { disk } from '#disk';
import type { Bytes } from '../lib/bytes/bytes.js';
import { VfsError } from '../lib/errors.js';
import { isRemote } from '../lib/paths/location.js';
import { absolutePath } from './disk/file-system.js';

/** All of a small file of the program's own, at a path or a URL. */
export async function readLocation(location: string): Promise<Bytes> {
  if (!isRemote(location)) return new Uint8Array(disk.fs.readFileSync(absolutePath(location)));
  const response = await fetch(location);
  if (!response.ok) throw new VfsError('ERR_VFS_HTTP', `The server answered ${response.status}.`);
  return new Uint8Array(await response.arrayBuffer());
}
