import { FileSource } from '../../lib/file-source.js';
import type { Found } from '../../lib/found.js';
import type { Glob } from '../../lib/paths/glob.js';
import { cleanPath, formatPath, joinPath, partsOf } from '../../lib/paths/path.js';
import type { Secret } from '../../lib/secret.js';
import type { Warning } from '../../lib/source-values.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import type { ProjectTree, TreeNode } from './project-tree.js';

/** An input's entry, under its path in the project. */
class ProjectEntry implements Found {
  readonly type: Found['type'];

  constructor(
    readonly path: string,
    readonly node: TreeNode,
  ) {
    this.type = this.original?.type ?? 'directory';
  }

  get size(): number | undefined {
    return this.original?.size;
  }

  get modified(): Date | undefined {
    return this.original?.modified;
  }

  get reason(): string | undefined {
    return this.original?.reason;
  }

  private get original(): Found | undefined {
    return this.node.stored?.found;
  }
}

interface ProjectSetup {
  name: string | undefined;
  /** Closed with the source. */
  owned: readonly FileSource[];
  excluded: Glob;
  /** The real path of the project's archive, which is never one of its files. */
  output: string | undefined;
  encrypt: boolean;
}

/** A project's tree as a source, without what the project excludes. */
export class ProjectSource extends FileSource<ProjectEntry> {
  readonly #tree: ProjectTree;
  readonly #setup: ProjectSetup;

  constructor(tree: ProjectTree, setup: ProjectSetup) {
    super({ name: setup.name, defaultName: 'Project' });
    this.#tree = tree;
    this.#setup = setup;
  }

  /** For a call that writes an archive of these files, since it is given a source and not the project's settings. */
  warningsFor({ secret }: { secret?: Secret }): Warning[] {
    if (!this.#setup.encrypt || secret !== undefined) return [];
    const message =
      'The project asks for encryption, but there is no secret, so the archive will not be encrypted.';
    return [{ message, source: this.name }];
  }

  originOf(path: string): { source: FileSource; path: string } | undefined {
    const stored = this.#tree.find(cleanPath(path))?.stored;
    if (stored?.type !== 'file') return undefined;
    return { source: stored.holder, path: formatPath(stored.found!.path) };
  }

  protected lookUp(path: string): ProjectEntry | undefined {
    let entry: ProjectEntry | undefined = new ProjectEntry('', this.#tree.root);
    for (const name of partsOf(path)) {
      entry = entry && this.spellingsOf(entry, name).find(({ node }) => node.name === name);
    }
    return entry;
  }

  protected listFolder(folder: ProjectEntry): ProjectEntry[] {
    return this.#entriesOf(folder, folder.node.children);
  }

  protected override spellingsOf(folder: ProjectEntry, name: string): ProjectEntry[] {
    return this.#entriesOf(folder, folder.node.spellingsOf(name));
  }

  protected openFound({ node }: ProjectEntry): VirtualStream {
    return node.stored!.openInHolder();
  }

  protected override readFoundInto({ node }: ProjectEntry, target: Uint8Array): boolean {
    return node.stored!.readInto(target);
  }

  protected override locateFound({ node }: ProjectEntry): string | undefined {
    return node.stored?.realPath;
  }

  protected override locateBytes({ node }: ProjectEntry): string | undefined {
    return node.stored!.bytesPath;
  }

  protected override async release(): Promise<void> {
    await Promise.all(this.#setup.owned.map((source) => source.close()));
  }

  #entriesOf(folder: ProjectEntry, nodes: readonly TreeNode[]): ProjectEntry[] {
    const { output } = this.#setup;
    return nodes
      .map((node) => new ProjectEntry(joinPath(folder.path, node.name), node))
      .filter(
        (entry) =>
          !this.#setup.excluded.matches(entry.path) && !(output && this.locateFound(entry) === output),
      );
  }
}
