import { VfsError } from '../../errors.js';
import type { Disk } from '../contracts.js';

function noDisk(): never {
  throw new VfsError(
    'ERR_VFS_UNSUPPORTED',
    'A web page has no disk. Use an archive at a URL, an IndexedDB source, or "jade-vfs serve" for a folder.',
  );
}

// A class, because bundlers keep an object literal that has getters even where nothing uses it.
class NoDisk implements Disk {
  readonly isWindows = false;
  readonly pathOfUrl = noDisk;
  readonly processSpace = noDisk;

  get fs(): never {
    return noDisk();
  }

  get path(): never {
    return noDisk();
  }
}

export const disk: Disk = /* @__PURE__ */ new NoDisk();
