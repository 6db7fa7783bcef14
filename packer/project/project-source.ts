import { FileSource } from '../../lib/file-source.js';
import type { Found } from '../../lib/found.js';
import { Glob } from '../../lib/paths/glob.js';
import { LITTER } from '../../lib/paths/litter.js';
import { cleanPath, folderOf, formatPath, joinPath, nameOf, partsOf } from '../../lib/paths/path.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';
import { ImportedSource } from '../importers/imported-source.js';
import type { Withheld } from '../shipping/withheld.js';
import type { ProjectTree, TreeNode } from './project-tree.js';

/** A file or folder that a project's inputs have, but its archive does not. */
export interface LeftOut {
  path: string;
  kind: 'excluded' | 'litter' | 'own' | 'unusable' | 'imported' | 'deleted' | 'replaced';
  /** Completes “It is left out: …”. */
  reason: string;
}

const litter = new Glob(LITTER);

/** An input's entry, under its path in the project. */
class ProjectEntry implements Found {
  readonly type: Found['type'];

  constructor(
    readonly path: string,
    readonly node: TreeNode,
  ) {
    this.type = node.stored?.type ?? 'directory';
  }

  get size(): number | undefined {
    return this.original?.size;
  }

  get modified(): Date | undefined {
    return this.original?.modified;
  }

  /** What an importer makes has no time. */
  get version(): Found['version'] {
    return this.node.stored?.holder instanceof ImportedSource ? this.original?.version : undefined;
  }

  get reason(): string | undefined {
    if (this.type !== 'skipped') return undefined;
    return (
      this.original!.reason ?? 'its name holds a backslash or is not valid Unicode, so no path can reach it'
    );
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
  /** Whether a real path is that of the project's archive or of its own files, which never go into the archive. */
  isOwn: ((path: string) => boolean) | undefined;
  /** What the project allows to ship, and the sources of its configurations that it has left out. */
  shipping: { allow: string | readonly string[] | undefined; withheld: readonly Withheld[] };
  encrypt: boolean;
  cache: string | undefined;
  /** The path of the project file, or without one that of the first input. */
  definedBy: string | undefined;
}

/** The folder of the hash cache: the one that a call is given, or else that of a project among its inputs. */
export function cacheFolderFor(
  sources: readonly FileSource[],
  { cacheFolder }: { cacheFolder?: string | URL | undefined },
): string | URL | undefined {
  return (
    cacheFolder ??
    sources.map((source) => (source instanceof ProjectSource ? source.cache : undefined)).findLast(Boolean)
  );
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

  get shipping(): ProjectSetup['shipping'] {
    return this.#setup.shipping;
  }

  get cache(): string | undefined {
    return this.#setup.cache;
  }

  get definedBy(): string | undefined {
    return this.#setup.definedBy;
  }

  get asksForEncryption(): boolean {
    return this.#setup.encrypt;
  }

  originOf(path: string): { source: FileSource; path: string } | undefined {
    const stored = this.#tree.find(cleanPath(path))?.stored;
    if (stored?.type !== 'file') return undefined;
    return { source: stored.holder, path: formatPath(stored.found!.path) };
  }

  leftOut(text = ''): LeftOut[] {
    const path = cleanPath(text);
    const all: LeftOut[] = [];
    const visitAll = (folder: ProjectEntry, nodes: readonly TreeNode[]): void => {
      for (const entry of this.#childrenOf(folder, nodes)) {
        const { reason } = entry;
        const cause = this.#whyHidden(entry) ?? (reason && ({ kind: 'unusable', reason } as const));
        if (cause) all.push({ path: entry.path, ...cause });
        else if (entry.type === 'directory') visitAll(entry, entry.node.children);
      }
    };
    const folder = this.lookUp(folderOf(path));
    if (folder) visitAll(folder, path === '' ? folder.node.children : folder.node.spellingsOf(nameOf(path)));
    return all;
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

  #childrenOf(folder: ProjectEntry, nodes: readonly TreeNode[]): ProjectEntry[] {
    return nodes.map((node) => new ProjectEntry(joinPath(folder.path, node.name), node));
  }

  #entriesOf(folder: ProjectEntry, nodes: readonly TreeNode[]): ProjectEntry[] {
    return this.#childrenOf(folder, nodes).filter((entry) => !this.#whyHidden(entry));
  }

  #whyHidden(entry: ProjectEntry): Omit<LeftOut, 'path'> | undefined {
    const { excluded, isOwn } = this.#setup;
    if (litter.matches(entry.path))
      return { kind: 'litter', reason: 'file managers leave such files behind' };
    if (excluded.matches(entry.path)) return { kind: 'excluded', reason: 'the project excludes it' };
    if (isOwn?.(this.locateFound(entry) ?? ''))
      return { kind: 'own', reason: 'it is the project itself, or what the project builds' };
    return undefined;
  }
}
