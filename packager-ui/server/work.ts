import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import {
  type CommonOptions,
  type OpenProject,
  type Project,
  type Secret,
  StorageSource,
  Vfs,
  VfsError,
  type Warning,
  openProject,
} from '../../index.js';
import { settingsOf } from './build-settings.js';
import { Catalogue, type Survey } from './catalogue.js';
import { defaultChain } from './chains.js';
import { History, pathsBetween } from './history.js';
import type { Inputs } from './inputs.js';
import { beginningOf } from './opening.js';
import type { BuildSettings, WorkState } from './protocol.js';
import { Withholding } from './withholding.js';

/** Importers may take minutes. */
type Job = Pick<CommonOptions, 'signal' | 'onProgress'>;

interface Showing extends Job {
  inputs?: Inputs;
  /** All that can differ from what shows. Default: anything. */
  paths?: string[];
  /** Throws to refuse the project. */
  check?(open: OpenProject, survey: Survey, skipped: Warning[]): void;
}

let steps = 0;

const modifiedAt = (path: string): number | undefined => statSync(path, { throwIfNoEntry: false })?.mtimeMs;

function fingerprintOf(project: Project): string {
  const { inputs, edits, imports, filters, rules, exclude, allow, order } = project;
  const lists = [inputs, edits, imports, rules, exclude, allow, order].map((list) => list ?? []);
  return JSON.stringify([lists, filters, settingsOf(project)]);
}

/** The project that is open: its history, and its files as they now are. */
export class Work {
  readonly id = randomUUID();
  open!: OpenProject;
  readonly catalogue = new Catalogue();
  kind: WorkState['kind'] = 'new';
  projectFile: string | undefined;
  /** The archives that have been built, which building again replaces without a question. */
  readonly built = new Set<string>();
  /** What the project goes without while it is not on the disk. */
  missing: string[] = [];
  /** A password that was kept with the settings, and that no build has used yet. */
  nextSecret: string | undefined;
  /** Stands for what the user has done so far. A page that has not seen it may change nothing. */
  step = ++steps;
  history!: History;
  #saved!: Project;
  #projectFileTime: number | undefined;
  readonly #readers = new Set<Promise<unknown>>();

  private constructor(
    public inputs: Inputs,
    readonly location: string | undefined,
  ) {}

  /** Opens a folder, an archive, a configuration or a project file; or with no path, nothing yet. */
  static async at(path: string | undefined, inputs: Inputs, { signal, onProgress }: Job = {}): Promise<Work> {
    const work = new Work(inputs, path);
    try {
      const { kind, project } = await beginningOf(path, inputs, signal);
      work.kind = kind;
      if (kind === 'project') work.keepIn(path!);
      await work.restart(project, { signal, onProgress });
    } catch (error) {
      await work.close();
      throw error;
    }
    work.markSaved();
    return work;
  }

  /** As the user has made it. It still names what is missing from the disk, which `open.project` does not. */
  get project(): Project {
    return this.history.project;
  }

  get settings(): BuildSettings {
    return settingsOf(this.project);
  }

  get importFailures(): string[] {
    return this.catalogue.imports.flatMap(({ failure }) => failure ?? []);
  }

  get unsaved(): boolean {
    return fingerprintOf(this.#saved) !== fingerprintOf(this.project);
  }

  /** The archive that was opened, if that is what the work is. */
  get archive(): StorageSource | undefined {
    const source = this.inputs.sources.get(this.location ?? '');
    return source instanceof StorageSource ? source : undefined;
  }

  get configuration(): Vfs | undefined {
    return [...this.inputs.sources.values()].find((source) => source instanceof Vfs);
  }

  /** What encrypts a build when the user types no new password. It is an archive's, since only that has been checked. */
  get secret(): Secret | undefined {
    const paths = [this.project.output, ...[...this.built].reverse(), this.archive && this.location];
    return paths.map((path) => this.inputs.typedFor(path)).find(Boolean) ?? this.inputs.settings.secret;
  }

  get name(): string {
    return basename(this.projectFile ?? this.location ?? this.project.output ?? 'Untitled');
  }

  get whyReadOnly(): string | undefined {
    if (this.archive?.info.baseId === undefined) return undefined;
    return 'This is a patch, which fits one exact version, so it cannot be changed. Make a new one under Compare.';
  }

  /** Whether an editor or version control has written the project file since it was last read or saved. */
  get isFileChanged(): boolean {
    const time = modifiedAt(this.projectFile!);
    return time !== undefined && time !== this.#projectFileTime;
  }

  markSaved(): void {
    this.#saved = this.project;
  }

  /** Without a project file, what the archive itself tells of its build is no work to lose. */
  markBuilt(): void {
    const { output, format, encrypt } = this.project;
    if (!this.projectFile) this.#saved = { ...this.#saved, output, format, encrypt };
  }

  /** Takes note that the project file has just been read or written. */
  keepIn(projectFile: string): void {
    this.projectFile = projectFile;
    this.#projectFileTime = modifiedAt(projectFile);
  }

  assertEditable(): void {
    if (this.whyReadOnly) throw new VfsError('EROFS', this.whyReadOnly);
  }

  /** Reads the disk afresh. With all its files away, a build would only destroy the last one. */
  async prepareToBuild(signal: AbortSignal | undefined): Promise<void> {
    this.assertEditable();
    await this.refresh(signal);
    if (this.missing.length > 0 && this.catalogue.files.size === 0)
      throw new VfsError('ENOENT', `Nothing was built. ${this.missing.join(' ')}`);
    if (this.importFailures.length > 0)
      throw new VfsError('ERR_VFS_IMPORT', `Nothing was built. ${this.importFailures[0]}`);
  }

  /** For a change that is no step of the history: undoing an edit should not send the next build somewhere else. */
  async amend(change: (project: Project) => Project): Promise<void> {
    this.assertEditable();
    const isChange = fingerprintOf(change(this.project)) !== fingerprintOf(this.project);
    await this.#show(change(this.project), { inputs: this.inputs.renewed() });
    this.history.amend(change);
    if (isChange) this.step = ++steps;
  }

  /**
   * Makes one step that can be undone. If one of its edits cannot be made, nothing changes. `labelOf` is shown what
   * the step leads to, and may refuse it.
   */
  async change(
    labelOf: string | ((survey: Survey, open: OpenProject) => string),
    changes: Partial<Project>,
    { signal, onProgress }: Job = {},
  ): Promise<void> {
    this.assertEditable();
    const project = { ...this.project, ...changes };
    const earlierEdits = this.project.edits?.length ?? 0;
    let label = '';
    const declared = await this.#show(project, {
      signal,
      onProgress,
      paths: pathsBetween(this.project, project),
      check(open, survey, skipped) {
        const made = new Set(open.project.edits);
        if (open.declared.edits?.slice(earlierEdits).some((edit) => !made.has(edit)))
          throw skipped.at(-1)!.cause;
        label = typeof labelOf === 'string' ? labelOf : labelOf(survey, open);
      },
    });
    this.history.push(label, declared);
    this.step = ++steps;
  }

  /** Undoes with -1, and redoes with 1. */
  async travel(by: number): Promise<void> {
    const project = this.history.peek(by);
    if (!project) return;
    await this.#show(project, { paths: pathsBetween(this.project, project) });
    this.history.travel(by);
    this.step = ++steps;
  }

  /** Reads everything from the disk again. */
  async refresh(signal?: AbortSignal): Promise<void> {
    await this.#show(this.project, { inputs: this.inputs.renewed(), signal });
  }

  /** Begins a new history. */
  async restart(project: Project | string, showing: Showing): Promise<void> {
    this.history = new History(await this.#show(project, showing));
    this.step = ++steps;
  }

  /** For what runs beside the edits, such as a preview: its files stay open until it is done. */
  reading<T>(use: (open: OpenProject) => Promise<T>): Promise<T> {
    const result = use(this.open);
    this.#readers.add(result);
    return result.finally(() => this.#readers.delete(result));
  }

  async close(): Promise<void> {
    await this.open?.source.close();
    await this.inputs.close();
  }

  /** Puts a project in the place of the one that shows, and gives it in its checked form. */
  async #show(project: Project | string, showing: Showing): Promise<Project> {
    const { inputs = this.inputs, paths, signal, onProgress, check } = showing;
    const { plugins } = inputs.settings;
    let skipped: Warning[] = [];
    let open: OpenProject | undefined;
    try {
      open = await openProject(project, {
        plugins,
        signal,
        onProgress,
        file: this.projectFile,
        openInput: (path) => inputs.get(path, signal),
        lenient: true,
        onWarning: (warning) => {
          if (warning.cause) skipped.push(warning);
          // A patch that is only looked at needs no base.
          else if (!this.whyReadOnly) inputs.warnings.add(warning.message);
        },
      });
      const failedImports = new Set<unknown>(open.imported.map(({ error }) => error));
      skipped = skipped.filter(({ cause }) => !failedImports.has(cause));
      const withholding = this.whyReadOnly ? undefined : new Withholding(open, inputs.secretsInUse);
      const survey = await this.catalogue.survey(open, { paths, withholding, signal });
      check?.(open, survey, skipped);
      const { filters, rules = [] } = open.project;
      this.catalogue.adopt(survey, { filters: filters ?? defaultChain(plugins), isChosen: !!filters, rules });
    } catch (error) {
      await open?.source.close();
      if (inputs !== this.inputs) await inputs.close();
      throw error;
    }
    const old = [this.open?.source, inputs === this.inputs ? undefined : this.inputs];
    Object.assign(this, { open, inputs, missing: skipped.map(({ message }) => message) });
    const closeOld = (): Promise<unknown> => Promise.allSettled(old.map((part) => part?.close()));
    if (this.#readers.size === 0) await closeOld();
    else void Promise.allSettled(this.#readers).then(closeOld);
    return open.declared;
  }
}
