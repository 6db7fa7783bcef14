import { disk } from '#disk';
import { VfsError, codeOf, explain, messageOf, quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { contentIdsOf, labelOf } from '../../lib/services/source-facts.js';
import { resolveLimits } from '../../lib/limits.js';
import { isRemote } from '../../lib/paths/location.js';
import { Glob } from '../../lib/paths/glob.js';
import { LITTER } from '../../lib/paths/litter.js';
import { PluginSet } from '../../lib/plugins/plugin-set.js';
import { Vfs } from '../../lib/vfs.js';
import { absolutePath, realPath } from '../../io/disk/file-system.js';
import { HardDiskSource } from '../../sources/hard-disk/hard-disk-source.js';
import { isLocation } from '../../sources/storage/open-storage.js';
import type { OpenSourceOptions } from '../input/open-input.js';
import { openUnlessProject } from '../input/open-unless-project.js';
import { archivesIn } from '../input/inventory.js';
import { checkProject } from './project-check.js';
import { readProjectFile } from './project-file.js';
import { ProjectSource } from './project-source.js';
import { ProjectTree, type TreeNode, nodeAt } from './project-tree.js';
import { outputPath } from '../archive-output.js';
import type { PackOptions } from '../write-archive.js';

/** A folder, an archive, a configuration or another project whose files go into the archive. */
export interface ProjectInput {
  path: string;
  /** The folder of the input to take. Default: all of it. */
  from?: string;
  /** The folder of the archive in which its files appear. Default: the root. */
  at?: string;
  /** Globs on the paths below `from`. Only what matches is taken. */
  include?: readonly string[];
  /** Globs on the paths below `from`. What matches is left out. */
  exclude?: readonly string[];
}

/** One change to the inputs' files. `add` names a file or folder on disk. All other paths are literal, and in the archive. */
export type ProjectEdit =
  { add: string; to: string } | { move: string; to: string } | { delete: string } | { folder: string };

type PackSettings = Pick<PackOptions, 'format' | 'filters' | 'rules' | 'exclude' | 'order'>;

/** A project file. Its paths on disk are relative to the file, or for an object to the working folder. */
export interface Project extends PackSettings {
  version: 1;
  /** As in a `Vfs`, the first that has a file wins. */
  inputs?: readonly (string | ProjectInput)[];
  /** Applied in order to what the inputs hold. */
  edits?: readonly ProjectEdit[];
  output?: string;
  /** A folder for the hashes of its files, which serves every call that is given no other. */
  cache?: string;
  encrypt?: boolean;
  /** For people. */
  comment?: string;
}

/** For `openProject`. */
export interface OpenProjectOptions extends OpenSourceOptions {
  /** Opens an input in place of `openSource`, as from a cache. What it returns is left open. */
  openInput?(path: string): Promise<FileSource>;
  /** Skips a missing input and an edit that cannot be made: each gives a warning, and is not in `project`. */
  lenient?: boolean;
}

/** A project with its inputs open. */
export interface OpenProject {
  /** All that goes into the archive. A folder's names are read once. The caller closes it. */
  source: FileSource;
  /** What the project says about packing. Add the secret. */
  options: PackSettings;
  /** Whether the archive must be encrypted. */
  encrypt: boolean;
  /** The absolute path of the archive, if the project names one. */
  output: string | undefined;
  /** The project, checked, with its paths on disk made absolute. */
  project: Project;
  /** The innermost source that a file of `source` comes from, and its path there. */
  originOf(path: string): { source: FileSource; path: string } | undefined;
}

/** Opens what a project names, and keeps track of what must be closed. */
class Assembly {
  readonly owned: FileSource[] = [];
  readonly skipped = new Set<string>();
  private readonly mounted: FileSource[] = [];

  /** `including` has the real paths of the project files that are being opened as inputs, one inside the other. */
  constructor(
    private readonly options: OpenProjectOptions,
    private readonly including: readonly string[],
  ) {}

  async treeOf({ inputs = [], edits = [] }: Project): Promise<ProjectTree> {
    const layers = this.own(new Vfs());
    for (const [index, input] of inputs.entries()) {
      const mounting = this.mount(layers, typeof input === 'string' ? { path: input } : input);
      await mounting.catch((error) => {
        if (codeOf(error) !== 'ENOENT') throw error;
        this.fail(error, `inputs[${index}]`);
      });
    }
    for (const { source, index } of archivesIn(layers)) {
      for (const message of index.leftOut) this.options.onWarning?.({ message, source: source.name });
    }
    this.warnOfPatchesWithoutBase();
    const tree = new ProjectTree(nodeAt(layers, '')!);
    for (const [index, edit] of edits.entries()) {
      try {
        this.apply(tree, edit);
      } catch (error) {
        this.fail(error, `edits[${index}]`);
      }
    }
    return tree;
  }

  private async open(path: string): Promise<FileSource> {
    const options = { ...this.options, name: undefined };
    const source = await openUnlessProject(path, options);
    if (source) return source;
    const real = realPath(disk.fs, path) ?? path;
    if (this.including.includes(real))
      throw new VfsError('ERR_VFS_CONFIG', `The project ${quote(path)} is an input of itself.`, { path });
    return (await openProject(path, options, [...this.including, real])).source;
  }

  private async mount(layers: Vfs, { path, ...placing }: ProjectInput): Promise<void> {
    const { openInput } = this.options;
    const source = openInput ? await openInput(path) : this.own(await this.open(path));
    if (placing.from && source.stat(`/${placing.from}`)?.type !== 'directory') {
      throw new VfsError('ENOENT', `There is no folder ${quote(placing.from)} in ${quote(path)}.`);
    }
    // A Vfs of its own lets one source be an input twice.
    layers
      .mount(new Vfs())
      .mount(source, { ...placing, limits: this.options.limits, keepOpen: true, anonymous: true });
    this.mounted.push(source);
  }

  /** An input that records no content id, such as a folder, is taken on trust as a base. */
  private warnOfPatchesWithoutBase(): void {
    const ids = this.mounted.map(contentIdsOf);
    for (const [index, source] of this.mounted.entries()) {
      const { baseId } = ids[index];
      if (baseId === undefined) continue;
      if (ids.slice(index + 1).some(({ contentId = baseId }) => contentId === baseId)) continue;
      const message =
        `${labelOf(source)} is a patch, but no input after it is the version that it was made for. ` +
        'A project builds a plain archive, which deletes nothing and is no patch. ' +
        'List its base after it in "inputs", or pack the patch itself, without a project.';
      this.options.onWarning?.({ message, source: source.name });
    }
  }

  private apply(tree: ProjectTree, edit: ProjectEdit): void {
    if ('add' in edit) tree.put(this.nodeOnDisk(edit.add), edit.to);
    else if ('move' in edit) tree.move(edit.move, edit.to);
    else if ('delete' in edit) tree.remove(edit.delete);
    else tree.makeFolder(edit.folder);
  }

  private nodeOnDisk(path: string): TreeNode {
    const real = realPath(disk.fs, path);
    const [folder, name] =
      real && disk.fs.statSync(real).isFile()
        ? [disk.path.dirname(real), disk.path.basename(real)]
        : [real, ''];
    const node = folder && nodeAt(this.own(new HardDiskSource(folder)), name);
    if (node) return node;
    throw new VfsError('ENOENT', `There is no file or folder at ${quote(path)}.`, { path });
  }

  private fail(error: unknown, where: string): void {
    if (!this.options.lenient) throw explain(error, `Cannot use ${where} of the project`);
    this.skipped.add(where);
    this.options.onWarning?.({ message: messageOf(error), cause: error });
  }

  private own<Source extends FileSource>(source: Source): Source {
    this.owned.push(source);
    return source;
  }
}

function withAbsolutePaths(project: Project, folder: string): Project {
  // A project that was written on Windows must build anywhere.
  const resolve = (path: string): string =>
    isRemote(path)
      ? path
      : disk.path.resolve(folder, path.startsWith('/') ? path : path.replaceAll('\\', '/'));
  const { inputs, edits, output, cache } = project;
  return {
    ...project,
    inputs: inputs?.map((input) =>
      typeof input === 'string' ? resolve(input) : { ...input, path: resolve(input.path) },
    ),
    edits: edits?.map((edit) => ('add' in edit ? { ...edit, add: resolve(edit.add) } : edit)),
    output: output && resolve(output),
    ...(cache && { cache: resolve(cache) }),
  };
}

function load(from: string | URL | Project, options: OpenProjectOptions): Project {
  const plugins = new PluginSet(options.plugins);
  const limits = resolveLimits(options.limits);
  if (!isLocation(from)) return withAbsolutePaths(checkProject(from, plugins, limits), absolutePath('.'));
  try {
    const path = absolutePath(from);
    const project = checkProject(readProjectFile(path, limits), plugins, limits);
    return withAbsolutePaths(project, disk.path.dirname(path));
  } catch (error) {
    throw explain(error, `Cannot open the project ${quote(String(from))}`, { path: String(from) });
  }
}

/** Opens a project's inputs, with its edits made, as one source. */
export async function openProject(
  from: string | URL | Project,
  options: OpenProjectOptions,
  including: readonly string[] = [],
): Promise<OpenProject> {
  const project = load(from, options);
  const { format, filters, rules, exclude, order, output, encrypt = false } = project;
  const assembly = new Assembly(options, including);
  try {
    const source = new ProjectSource(await assembly.treeOf(project), {
      name: options.name,
      owned: assembly.owned,
      excluded: new Glob([...LITTER, ...(exclude ?? [])], options),
      output: output && outputPath(output),
      encrypt,
    });
    const settings = Object.entries({ format, filters, rules, exclude, order });
    return {
      source,
      options: Object.fromEntries(settings.filter(([, value]) => value !== undefined)),
      encrypt,
      output,
      project: {
        ...project,
        inputs: project.inputs?.filter((_, index) => !assembly.skipped.has(`inputs[${index}]`)),
        edits: project.edits?.filter((_, index) => !assembly.skipped.has(`edits[${index}]`)),
      },
      originOf: (path) => source.originOf(path),
    };
  } catch (error) {
    await Promise.allSettled(assembly.owned.map((source) => source.close()));
    throw error;
  }
}
