import { VfsError } from '../../lib/errors.js';
import type { CommonOptions } from '../../lib/plugins/plugin.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import type { HttpOptions } from './http-options.js';

export async function openHttpStream(
  url: string | URL,
  options: CommonOptions & HttpOptions,
): Promise<VirtualStream> {
  throw new VfsError('ERR_VFS_UNSUPPORTED', `Reading ${url} is not built yet.`, { cause: options });
}
