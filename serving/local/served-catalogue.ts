import type { FileSource } from '../../lib/file-source.js';
import { pathKey } from '../../lib/paths/path.js';
import type { Entry } from '../../lib/source-values.js';
import { Vfs } from '../../lib/vfs.js';
import type { Description } from '../../sources/dev-server/dev-server-source.js';
import { StorageSource } from '../../sources/storage/storage-source.js';

function entriesIn(source: FileSource, folder: string): Entry[] {
  const entries = source.stat(folder)?.type === 'directory' ? source.list(folder) : [];
  return entries.flatMap((entry) =>
    entry.type === 'file' ? entry : [entry, ...entriesIn(source, entry.path)],
  );
}

/** The `[name, folder]` of every definition in a source and in all that is mounted in it. */
function definitionsIn(source: FileSource): [string, string][] {
  const inner = source instanceof Vfs ? source.sources : [];
  return [...Object.entries(source.definedPaths), ...inner.flatMap(definitionsIn)];
}

/** The names of a served source, as the lines of JSON that pages get: first all of them, then each change. */
export class Catalogue {
  /** By name, the plain folder that shows the same files, or `null` where the layers keep them in several. */
  private readonly definedPaths = new Map<string, string | null>();
  /** Counts, by path, the changes that size and time do not show. */
  private readonly revisions = new Map<string, number>();

  /** `original` is what `source` is a view of. If it is a patch, its deletion marks are listed too. */
  constructor(
    private readonly source: FileSource,
    private readonly original = source,
  ) {
    const definitions = definitionsIn(source);
    const keyOf = (name: string): string => pathKey(`${name}:`);
    for (const [name] of new Map(definitions.map((pair) => [keyOf(pair[0]), pair])).values()) {
      const folders = definitions
        .filter(([other]) => keyOf(other) === keyOf(name))
        .map(([, folder]) => folder);
      this.definedPaths.set(name, this.plainFolderOf(name, folders));
    }
  }

  /** The whole listing. */
  listing(): string {
    const entries = this.roots
      .flatMap((root) => entriesIn(this.source, root))
      .map((entry) => this.describe(entry));
    const marks = this.original instanceof StorageSource ? this.original.deletions() : [];
    for (const path of marks) entries.push({ path, type: 'deleted' });
    return line({ name: this.source.name, definedPaths: Object.fromEntries(this.definedPaths), entries });
  }

  /** Calls `send` for each change. Returns a function that stops it. */
  watch(send: (line: string) => void, onError: (error: unknown) => void): () => void {
    const stampOf = ({ size, modified }: Entry): string => `${size}-${modified?.getTime()}`;
    const known = this.roots.flatMap((root) => entriesIn(this.source, root));
    const stamps = new Map(known.map((entry) => [entry.path, stampOf(entry)]));
    const onChange = ({ path }: { path: string }): void => {
      const entry = this.source.stat(path);
      // A listing may have told a page of this change already. A new revision would then make it a second one.
      if (!entry?.modified || stamps.get(path) === stampOf(entry)) {
        this.revisions.set(path, (this.revisions.get(path) ?? 0) + 1);
      }
      if (entry) stamps.set(path, stampOf(entry));
      // A file that is now spelled otherwise is gone under its old name.
      const entries = [
        ...(entry?.path === path ? [] : [this.gone(path)]),
        ...(entry ? [this.describe(entry)] : []),
      ];
      send(line({ entries }));
    };
    const stops = this.roots.map((root) => this.source.watch(root, onChange, { onError }));
    return () => stops.forEach((stop) => stop());
  }

  private get roots(): string[] {
    return [
      '',
      ...[...this.definedPaths].filter(([, folder]) => folder === null).map(([name]) => `${name}:`),
    ];
  }

  private describe({ path, type, size, modified: date }: Entry): Description {
    if (type === 'directory') return { path, type };
    const modified = date?.getTime();
    return { path, type, size, modified, version: `${size}-${modified}-${this.revisions.get(path) ?? 0}` };
  }

  /** Only files are watched, so a folder that went with its last file is found here. */
  private gone(path: string): Description {
    const folder = path.slice(0, Math.max(0, path.lastIndexOf('/')));
    return folder === '' || this.source.exists(folder) ? { path, type: 'gone' } : this.gone(folder);
  }

  private plainFolderOf(name: string, declared: string[]): string | null {
    if (new Set(declared.map((folder) => pathKey(`/${folder}`))).size > 1) return null;
    const filesIn = (folder: string): string =>
      entriesIn(this.source, folder)
        .map((entry) => `${entry.source.name}:${entry.name}:${entry.size}`)
        .join('/');
    const files = filesIn(`${name}:`);
    // An empty folder shows nothing of where its layer is mounted.
    return files !== '' && files === filesIn(`/${declared[0]}`) ? declared[0] : null;
  }
}

function line(message: object): string {
  return `${JSON.stringify({ protocol: 1, ...message })}\n`;
}
