// What `list` and `stat` tell, but for sizes.
import type { FileSource } from '../file-source.js';
import { coreOf } from '../layers/core-of.js';
import { listFolders } from '../layers/layer-stack.js';
import { Request } from '../layers/request.js';

/** A folder's entries without their sizes, which for filtered files take a read each. None for a missing folder. */
export function namesIn(
  source: FileSource,
  dir: string,
): { path: string; name: string; type: string; modified(): Date | undefined }[] {
  const request = new Request(coreOf(source), dir);
  return listFolders(request.stack.folderAt(request.path)).map(({ name, place: { path, type, found } }) => ({
    path: request.format(path),
    name,
    type,
    modified: () => found?.modified,
  }));
}

/** When a file was last written, without asking for its size. */
export function modifiedOf(source: FileSource, path: string): Date | undefined {
  return new Request(coreOf(source), path).current()?.found?.modified;
}
