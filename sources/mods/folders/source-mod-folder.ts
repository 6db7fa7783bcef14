import type { FileSource } from '../../../lib/file-source.js';
import { withLock } from '../../../lib/services/shared-files.js';
import type { WriteData } from '../../../lib/streams/write-data.js';
import { versionOf } from '../../../lib/version-of.js';
import type { Candidate } from '../mod-candidates.js';
import type { ModFolder } from './mod-folder.js';
import { Subfolder } from './subfolder.js';

/** Mods at the root of any source. Its paths start with a slash here, so that a colon in a name is only a letter. */
export class SourceModFolder implements ModFolder {
  readonly location: string;

  constructor(readonly source: FileSource) {
    this.location = source.location ?? source.name;
  }

  names(): string[] {
    return this.source.list('').map(({ name }) => name);
  }

  pathOf(name: string): string {
    return name;
  }

  describe(name: string, isMeant: boolean): Candidate | undefined {
    const { source } = this;
    const path = `/${name}`;
    const entry = source.stat(path);
    if (!entry) return undefined;
    const isFolder = entry.type === 'directory';
    const files = isFolder ? source.getFiles(path, { recurse: true }) : [path];
    const versions = files.map((file) => versionOf(source, file));
    return {
      ...{ name, fileName: name, path: name, isFolder, isMeant, isEmpty: !isFolder && entry.size === 0 },
      stamp: versions.includes(undefined) ? {} : JSON.stringify([files, versions]),
      openFile: isFolder ? undefined : () => source.open(path),
      openFolder: isFolder ? (layerName) => new Subfolder(source, path, layerName) : undefined,
    };
  }

  async read(name: string, admit: (size: number) => void): Promise<Uint8Array> {
    const entry = this.source.stat(`/${name}`);
    admit(entry?.size ?? 0);
    return entry ? this.source.readFile(`/${name}`) : new Uint8Array();
  }

  write(path: string, data: WriteData): Promise<void> {
    return this.source.writeFile(`/${path}`, data);
  }

  rename(from: string, to: string): Promise<void> {
    return this.source.rename(`/${from}`, `/${to}`);
  }

  remove(name: string): Promise<void> {
    return this.source.remove(`/${name}`, { recursive: true });
  }

  locked<T>(name: string, task: () => Promise<T>): Promise<T> {
    return withLock(this.source, `/${name}`, task);
  }

  watch(onChange: () => void, onError: (error: unknown) => void): () => void {
    return this.source.watch('', onChange, { onError });
  }
}
