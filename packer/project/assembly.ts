import { disk } from '#disk';
import { VfsError, codeOf, explain, messageOf, quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import type { MountOptions } from '../../lib/mount-options.js';
import { fold } from '../../lib/paths/fold.js';
import { refusalsIn } from '../../lib/services/stacks.js';
import { familyOf, labelOf, mountedIn } from '../../lib/services/source-facts.js';
import { lineageOf } from '../../sources/patches/lineage.js';
import { Vfs } from '../../lib/vfs.js';
import { realPath } from '../../io/disk/file-system.js';
import { HardDiskSource } from '../../sources/hard-disk/hard-disk-source.js';
import { checkLayers } from '../../sources/patches/check-patches.js';
import { withEmptyBrowserStorage } from '../input/browser-storage.js';
import { archivesIn } from '../input/inventory.js';
import { openUnlessProject } from '../input/open-unless-project.js';
import { chooseLayers } from '../shipping/own-state.js';
import type { Withheld } from '../shipping/withheld.js';
import type { OpenProject, OpenProjectOptions, Project, ProjectEdit, ProjectInput } from './project.js';
import type { ProjectNesting } from './project-nesting.js';
import { projectType } from './project-type.js';
import { ProjectTree, type TreeNode, nodeAt } from './project-tree.js';

/** Opens what a project names, and keeps track of what must be closed. */
export class Assembly {
  readonly owned: FileSource[] = [];
  private readonly skipped = new Set<string>();
  /** For an input of which `lenient` has skipped some `layers`: the others. */
  private readonly layersLeft = new Map<string, readonly string[]>();
  /** The sources of configurations among the inputs that are left out. */
  readonly withheld: Withheld[] = [];
  private readonly mounted: FileSource[] = [];

  /** `openProject` opens an input that is itself a project. */
  constructor(
    private readonly options: OpenProjectOptions,
    private readonly nesting: ProjectNesting,
    private readonly openProject: (
      path: string,
      options: OpenProjectOptions,
      nesting: ProjectNesting,
    ) => Promise<OpenProject>,
  ) {}

  async treeOf({ inputs = [], edits = [] }: Project): Promise<ProjectTree> {
    const layers = this.own(new Vfs());
    for (const [index, input] of inputs.entries()) {
      const mounting = this.mount(
        layers,
        `inputs[${index}]`,
        typeof input === 'string' ? { path: input } : input,
      );
      await mounting.catch((error) => {
        if (codeOf(error) !== 'ENOENT') throw error;
        this.fail(error, `inputs[${index}]`);
      });
    }
    await this.refuseMisfits(layers);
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

  /** The project without what `lenient` has skipped. */
  usableOf(project: Project): Project {
    const inputs = project.inputs?.flatMap((input, index) => {
      const layers = this.layersLeft.get(`inputs[${index}]`);
      if (this.skipped.has(`inputs[${index}]`)) return [];
      return [layers ? { ...(input as ProjectInput), layers } : input];
    });
    return {
      ...project,
      inputs,
      edits: project.edits?.filter((_, index) => !this.skipped.has(`edits[${index}]`)),
    };
  }

  private async open(path: string): Promise<FileSource> {
    const options = { ...this.options, name: undefined, imports: undefined };
    const plugins = [{ sources: [projectType(this.nesting)] }, ...withEmptyBrowserStorage(options.plugins)];
    const source = await openUnlessProject(path, { ...options, plugins });
    if (source) return source;
    const real = realPath(disk.fs, path) ?? path;
    return (await this.openProject(path, options, this.nesting.enter(real, options.limits))).source;
  }

  private async mount(
    layers: Vfs,
    name: string,
    { path, layers: names, ...placing }: ProjectInput,
  ): Promise<void> {
    const { openInput } = this.options;
    const source = openInput ? await openInput(path) : this.own(await this.open(path));
    if (placing.from && source.stat(`/${placing.from}`)?.type !== 'directory') {
      throw new VfsError('ENOENT', `There is no folder ${quote(placing.from)} in ${quote(path)}.`);
    }
    const { ships, withheld } = chooseLayers(source, names && this.presentOf(source, name, names));
    this.withheld.push(...withheld);
    const sift: MountOptions['sift'] = (holder) => (ships(holder) ? () => true : undefined);
    // A Vfs of its own lets one source be an input twice.
    layers
      .mount(new Vfs({ name }))
      .mount(source, { ...placing, sift, limits: this.options.limits, keepOpen: true, anonymous: true });
    this.mounted.push(source);
  }

  /** A layer may be optional, so to a lenient caller one that is away is like a missing input. */
  private presentOf(source: FileSource, where: string, names: readonly string[]): readonly string[] {
    const known = mountedIn(source)?.map(({ name }) => fold(name));
    const absent = names.filter((name) => known?.includes(fold(name)) === false);
    if (!this.options.lenient || absent.length === 0) return names;
    const message = `There is no layer ${absent.map(quote).join(' or ')} in ${quote(source.name)}.`;
    const cause = new VfsError('ENOENT', message);
    const present = names.filter((name) => !absent.includes(name));
    if (present.length === 0) throw cause;
    this.options.onWarning?.({ message, cause });
    this.layersLeft.set(where, present);
    return present;
  }

  /** A patch over another version would build a mix of the two. */
  private async refuseMisfits(layers: Vfs): Promise<void> {
    // The check also recognises a base that is a ZIP. What it still finds wrong is among the refusals.
    if (refusalsIn(layers).length > 0)
      await checkLayers([layers], { signal: this.options.signal }).catch(() => {});
    for (const { source, error } of refusalsIn(layers)) {
      const { name } = layers.sources.find((input) => familyOf(input).includes(source))!;
      this.fail(error, name);
      await layers.unmount(name).close();
      this.mounted.splice(this.mounted.indexOf(source), 1);
    }
  }

  /** An input that records no content id, such as a folder, is taken on trust as a base. */
  private warnOfPatchesWithoutBase(): void {
    const ids = this.mounted.map(lineageOf);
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
    else if ('delete' in edit) tree.delete(edit.delete);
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
