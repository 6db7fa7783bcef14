// The entry `jade-vfs/fs` for pages. It has the types of index.ts.
import { type FileSource, VfsError } from '../../index.js';
import { type ImportOptions, importWith } from './modules/module-graph.js';
import { pageHost } from './modules/page-host.js';

export function importModule(source: FileSource, path: string, options?: ImportOptions): Promise<unknown> {
  return importWith(pageHost, source, path, options);
}

export function createFs(): never {
  throw new VfsError(
    'ERR_VFS_UNSUPPORTED',
    "createFs() needs Node's buffers and streams, which a web page lacks.",
  );
}

export async function materialize(): Promise<never> {
  throw new VfsError(
    'ERR_VFS_UNSUPPORTED',
    'A web page has no paths on disk. createObjectUrls() gives URLs for files.',
  );
}
