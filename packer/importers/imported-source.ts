import { FileSource } from '../../lib/file-source.js';
import type { Found } from '../../lib/found.js';
import { BytesStream } from '../../lib/streams/bytes-stream.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import type { Imported } from './import-cache.js';

/** Holds what was made of one file, under the numbers from 0, for a project's tree to give the names. */
export class ImportedSource extends FileSource {
  /** `key` differs whenever the files do. */
  constructor(
    readonly importedFrom: string,
    private readonly key: string,
    private readonly files: Imported,
  ) {
    super({ name: importedFrom, location: `import ${key.slice(0, 16)}` });
  }

  protected lookUp(path: string): Found | undefined {
    if (path === '') return { path, type: 'directory' };
    const file = this.files[Number(path)];
    return file && { path, type: 'file', size: file[1].length, version: `${this.key} ${path}` };
  }

  protected listFolder(): Found[] {
    return this.files.map((_, number) => this.lookUp(String(number))!);
  }

  protected openFound({ path }: Found): VirtualStream {
    return new BytesStream(this.files[Number(path)][1]);
  }
}
