import { statSync } from 'node:fs';
import { open as openFile } from 'node:fs/promises';
import { basename, join, parse } from 'node:path';
import {
  type OpenProject,
  type Project,
  type Secret,
  StorageSource,
  Vfs,
  VfsError,
  listPlugins,
  openProject,
} from '../../index.js';
import { chainsIn } from './chains.js';
import { encryptedSourceIn } from './encryption.js';
import type { Inputs } from './inputs.js';
import { StoredSizes, listingOf } from './listing.js';
import type { Chain, Listing, Target, View, WorkState } from './protocol.js';

/** A project as it was after something that the user did. It still names what has since gone from the disk. */
interface Step {
  label: string;
  project: Project;
}

const modifiedAt = (path: string): number | undefined => statSync(path, { throwIfNoEntry: false })?.mtimeMs;

/** Whether a file has more before its ZIP, such as a program, which writing the ZIP again would lose. */
async function hasPreamble(path: string): Promise<boolean> {
  const file = await openFile(path);
  const { buffer } = await file.read(Buffer.alloc(2)).finally(() => file.close());
  return buffer.toString() !== 'PK';
}

/** The project that is open: its history, and its files as they now are. */
export class Work {
  open!: OpenProject;
  listing!: Listing;
  kind: WorkState['kind'] = 'new';
  projectFile: string | undefined;
  /** Not part of the history: undoing an edit should not send the next build somewhere else. */
  target: Target = { output: undefined, format: 'jpak', encrypt: false };
  readonly storedSizes = new StoredSizes();
  /** What the project goes without while it is not on the disk. */
  missing: string[] = [];
  #history: Step[] = [];
  #position = 0;
  #saved = '';
  #projectFileTime: number | undefined;

  private constructor(
    public inputs: Inputs,
    readonly location: string | undefined,
  ) {}

  /** Opens a folder, an archive, a configuration or a project file; or with no path, nothing yet. */
  static async at(path: string | undefined, inputs: Inputs): Promise<Work> {
    const work = new Work(inputs, path);
    try {
      if (path === undefined) await work.restart({ version: 1 });
      else if (/\.json$/i.test(path)) await work.#openProjectFile(path);
      else await work.#openSource(path);
    } catch (error) {
      await work.close();
      throw error;
    }
    if (work.missing.length === 0) work.markSaved();
    return work;
  }

  get project(): Project {
    return this.open.project;
  }

  get unsaved(): boolean {
    return this.#saved !== this.#fingerprint();
  }

  /** The archive that was opened, if that is what the work is. */
  get archive(): StorageSource | undefined {
    const source = this.inputs.sources.get(this.location ?? '');
    return source instanceof StorageSource ? source : undefined;
  }

  get configuration(): Vfs | undefined {
    return [...this.inputs.sources.values()].find((source) => source instanceof Vfs);
  }

  /** What encrypts a build when the user types no new password. */
  get secret(): Secret | undefined {
    return this.inputs.secretFor(this.target.output) ?? this.inputs.secretFor(this.location);
  }

  get name(): string {
    return basename(this.projectFile ?? this.location ?? this.target.output ?? 'Untitled');
  }

  /** The project as `pack` gets it, from here and from a saved file alike. */
  packable({ output, format, encrypt }: Target = this.target): Project {
    const { writer } =
      listPlugins(this.inputs.settings.plugins).formats.find(({ id }) => id === format) ?? {};
    return {
      ...this.project,
      ...(!writer?.features.includes('filters') && { filters: undefined, rules: undefined }),
      output,
      format: format === 'jpak' ? undefined : format,
      encrypt: encrypt || undefined,
    };
  }

  markSaved(): void {
    this.#saved = this.#fingerprint();
  }

  /** Takes note that the project file has just been read or written. */
  keepIn(projectFile: string): void {
    this.projectFile = projectFile;
    this.#projectFileTime = modifiedAt(projectFile);
  }

  /** Asks before a save drops what is missing, or what an editor or version control has written meanwhile. */
  assertSavingLosesNothing(): void {
    if (this.missing.length > 0)
      throw new VfsError(
        'REPLACES',
        `“${this.name}” will no longer name what is missing. ${this.missing[0]}`,
      );
    const time = modifiedAt(this.projectFile!);
    if (time === undefined || time === this.#projectFileTime) return;
    throw new VfsError('REPLACES', `Another program has changed “${this.name}”. Its changes will be lost.`);
  }

  assertEditable(): void {
    const reason = this.#whyReadOnly();
    if (reason) throw new VfsError('EROFS', reason);
  }

  /** Makes one step that can be undone. If the project does not open with it, nothing changes. */
  async change(label: string, changes: Partial<Project>): Promise<void> {
    this.assertEditable();
    const project = { ...this.project, ...changes };
    await this.#show(project);
    this.#history.splice(++this.#position, Infinity, { label, project });
  }

  /** Undoes with -1, and redoes with 1. */
  async travel(steps: number): Promise<void> {
    const step = this.#history[this.#position + steps];
    if (!step) return;
    await this.#show(step.project);
    this.#position += steps;
  }

  /** Reads everything from the disk again. */
  async refresh(): Promise<void> {
    await this.#show(this.#history[this.#position].project, this.inputs.renewed());
  }

  /** Begins a new history. */
  async restart(project: Project | string, inputs = this.inputs): Promise<void> {
    await this.#show(project, inputs);
    this.#history = [{ label: '', project: this.project }];
    this.#position = 0;
  }

  view(): View {
    const { location, projectFile, project, archive } = this;
    const { dir, name } = parse(projectFile ?? location ?? this.target.output ?? 'game');
    const stem = this.kind === 'folder' && !projectFile ? location : undefined;
    const deletions = archive?.info.baseId ? archive.deletions() : [];
    const work: WorkState = {
      kind: this.kind,
      name: this.name,
      location,
      projectFile,
      stem: stem ?? join(dir && !/^https?:/i.test(dir) ? dir : process.cwd(), name),
      archive: archive?.info,
      readOnly: this.#whyReadOnly(),
      target: this.target,
      hasSecret: this.secret !== undefined,
      hasLayers: this.configuration !== undefined,
      unsaved: this.unsaved,
      undo: this.#position > 0 ? this.#history[this.#position].label : undefined,
      redo: this.#history[this.#position + 1]?.label,
      filters: this.#defaultChain(project),
      rules: project.rules ?? [],
      exclude: [project.exclude ?? []].flat(),
      notices: [
        ...this.missing,
        ...this.inputs.warnings,
        ...deletions.map((path) => `The patch deletes “${path}”.`),
      ],
    };
    return { work, listing: this.listing };
  }

  async close(): Promise<void> {
    await this.open?.source.close();
    await this.inputs.close();
  }

  async #openProjectFile(path: string): Promise<void> {
    await this.restart(path);
    const { output, format = 'jpak', encrypt = false } = this.project;
    Object.assign(this, { kind: 'project', target: { output, format, encrypt } });
    this.keepIn(path);
  }

  async #openSource(path: string): Promise<void> {
    const source = await this.inputs.get(path);
    if (!(source instanceof StorageSource)) {
      this.kind = source instanceof Vfs ? 'configuration' : 'folder';
      this.target.encrypt = encryptedSourceIn(source) !== undefined;
      return this.restart({ version: 1, inputs: [path] });
    }
    this.kind = 'archive';
    const { format, encrypted, listable } = source.info;
    if (!listable) {
      const advice = 'Extract files by name with: jade-vfs cat <archive> <path>';
      throw new VfsError('ERR_VFS_UNSUPPORTED', `“${basename(path)}” stores no names to list. ${advice}`);
    }
    const isWritable = listPlugins(this.inputs.settings.plugins).formats.some(
      ({ id, writer }) => id === format && writer,
    );
    const isReplaceable =
      isWritable && !/^https?:/i.test(path) && !(format === 'zip' && (await hasPreamble(path)));
    const output = isReplaceable ? path : undefined;
    this.target = { output, format: isWritable ? format : 'jpak', encrypt: encrypted };
    await this.restart({ version: 1, inputs: [path], ...(await chainsIn(source)) });
  }

  /** Puts a project in the place of the one that shows. */
  async #show(project: Project | string, inputs = this.inputs): Promise<void> {
    const missing: string[] = [];
    const attempt = (lenient: boolean): Promise<OpenProject> =>
      openProject(typeof project === 'string' ? project : { ...project, output: this.target.output }, {
        plugins: inputs.settings.plugins,
        openInput: (path) => inputs.get(path),
        lenient,
        onWarning: ({ message, cause }) => {
          if (cause) missing.push(`${message} The project goes on without it.`);
          // A patch that is only looked at needs no base.
          else if (!this.#whyReadOnly()) inputs.warnings.add(message);
        },
      });
    let open: OpenProject | undefined;
    try {
      open = await attempt(false).catch((error: VfsError) =>
        error.code === 'ENOENT' ? attempt(true) : Promise.reject<never>(error),
      );
      this.listing = await listingOf(open, this.#defaultChain(open.project), this.storedSizes);
    } catch (error) {
      await open?.source.close();
      if (inputs !== this.inputs) await inputs.close();
      throw error;
    }
    await this.open?.source.close();
    if (inputs !== this.inputs) await this.inputs.close();
    Object.assign(this, { open, inputs, missing });
  }

  #defaultChain({ filters }: Project): Chain {
    if (filters) return filters;
    const { options = [] } = listPlugins(this.inputs.settings.plugins).filters.find(
      ({ id }) => id === 'deflate',
    )!;
    return [
      { type: 'deflate', ...Object.fromEntries(options.map((option) => [option.name, option.default])) },
    ];
  }

  #whyReadOnly(): string | undefined {
    if (this.archive?.info.baseId === undefined) return undefined;
    return 'This is a patch, which fits one exact version, so it cannot be changed. Make a new one under Compare.';
  }

  /** The target is kept by a project file alone, so only there is a change to it unsaved work. */
  #fingerprint(): string {
    const { inputs, edits, filters, rules, exclude } = this.project;
    const lists = [inputs, edits, rules, exclude].map((list) => list ?? []);
    return JSON.stringify([lists, filters, this.projectFile && this.target]);
  }
}
