import { disk } from '#disk';
import { VfsError, codeOf } from '../../lib/errors.js';
import { FileSource } from '../../lib/file-source.js';
import type { Found } from '../../lib/found.js';
import { BytesStream } from '../../lib/streams/bytes-stream.js';
import { SliceStream } from '../../lib/streams/slice-stream.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import { FileStream } from '../../io/disk/file-stream.js';
import type { MadeFile } from './import-cache.js';

function openResult(file: string): FileStream {
  try {
    return new FileStream(disk.fs, file);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
    throw new VfsError('ERR_VFS_CHANGED', 'The cache of imported files was deleted. Open the project again.');
  }
}

/** Holds what one importer made, each file under the hash of its contents, for a project's tree to give the names. */
export class ImportedSource extends FileSource {
  readonly #files = new Map<string, MadeFile>();

  constructor(importer: string, files: readonly MadeFile[]) {
    super({ name: `${importer} importer` });
    for (const file of files) this.#files.set(file.hash, file);
  }

  protected lookUp(path: string): Found | undefined {
    if (path === '') return { path, type: 'directory' };
    const file = this.#files.get(path);
    return file && { path, type: 'file', size: file.size, version: path };
  }

  protected listFolder(): Found[] {
    return [...this.#files.keys()].map((hash) => this.lookUp(hash)!);
  }

  protected openFound({ path }: Found): VirtualStream {
    const { place, size } = this.#files.get(path)!;
    if (!('file' in place)) return new BytesStream(place);
    const host = openResult(place.file);
    return Object.assign(new SliceStream(host, place.offset, size), { close: () => host.close() });
  }
}
