import {
  type Entry,
  FileSource,
  type Found,
  type OpenProject,
  type OpenProjectOptions,
  type PackOptions,
  VfsError,
  type VirtualStream,
  openSource,
  versionOf,
} from '../../index.js';
import { watchPath } from '../../io/disk/watching/watch-path.js';
import { fileAt } from '../../lib/services/stored-entry.js';
import { Debounce } from '../../lib/tasks/debounce.js';
import { SerialQueue } from '../../lib/tasks/serial-queue.js';
import { isFolder, isProjectFile, openProjectAt } from './open-project-at.js';

/** Saving many files at once opens the project once. */
const QUIET_MS = 30;

/** A project's names are read once. This opens it again whenever its file or one of its inputs changes. */
export class FollowedProject extends FileSource {
  /** The projects that this is an input of, and last its own path. */
  readonly #chain: readonly string[];
  readonly #options: OpenProjectOptions;
  /** Open and watched for as long as this is, by path. */
  readonly #inputs = new Map<string, FileSource>();
  /** What stops the watching of the project file, and of the single files that it adds. */
  readonly #stops = new Map<string, () => void>();
  #project: OpenProject | undefined;
  readonly #openings = new SerialQueue();
  #generation = 0;
  /** While the project is broken, pages keep its last good state. */
  readonly #reopenSoon = new Debounce(
    () => this.#openings.run(() => this.#reopen()).catch(this.#warn),
    QUIET_MS,
  );
  #isClosed = false;

  static async open(
    path: string,
    options: OpenProjectOptions,
    outer: readonly string[] = [],
  ): Promise<FollowedProject> {
    if (outer.includes(path))
      throw new VfsError('ERR_VFS_CONFIG', `The project "${path}" is an input of itself.`);
    const source = new FollowedProject([...outer, path], options);
    try {
      await source.#reopen();
      return source;
    } catch (error) {
      await source.close();
      throw error;
    }
  }

  private constructor(chain: readonly string[], options: OpenProjectOptions) {
    super({ name: options.name, defaultName: 'Project', location: chain.at(-1) });
    this.#chain = chain;
    this.#options = options;
  }

  /** What the project file now says may ship. */
  get allow(): PackOptions['allow'] {
    return this.#project!.options.allow;
  }

  protected lookUp(path: string): Found | undefined {
    const entry = this.#project!.source.stat(`/${path}`);
    const found = entry && this.#foundOf(entry);
    return found?.path === path ? found : undefined;
  }

  protected listFolder({ path }: Found): Found[] {
    return this.#project!.source.list(`/${path}`).map((entry) => this.#foundOf(entry));
  }

  protected openFound({ path }: Found): VirtualStream {
    return this.#project!.source.open(`/${path}`);
  }

  protected override locateFound({ path }: Found): string | undefined {
    const { source } = this.#project!;
    return source.stat(`/${path}`)?.type === 'file' ? fileAt(source, `/${path}`).realPath : undefined;
  }

  protected override async release(): Promise<void> {
    this.#isClosed = true;
    this.#reopenSoon.cancel();
    await this.#openings.idle;
    this.#stops.forEach((stop) => stop());
    await Promise.all([this.#project?.source, ...this.#inputs.values()].map((source) => source?.close()));
  }

  #foundOf({ path, type, size, modified }: Entry): Found {
    const version =
      type === 'file' ? (versionOf(this.#project!.source, path) ?? this.#generation) : undefined;
    return { path: path.replace(/^\//, ''), type, size, modified, version };
  }

  async #reopen(): Promise<void> {
    if (!isFolder(this.location!)) this.#watchFile(this.location!);
    const old = this.#project;
    this.#project = await openProjectAt(this.location!, {
      ...this.#options,
      openInput: (path) => this.#input(path),
    });
    this.#generation++;
    this.changed();
    await old?.source.close();
    for (const edit of this.#project.project.edits ?? []) {
      if (!('add' in edit)) continue;
      if (isFolder(edit.add)) await this.#input(edit.add);
      else this.#watchFile(edit.add);
    }
  }

  async #input(path: string): Promise<FileSource> {
    const known = this.#inputs.get(path);
    if (known) return known;
    const source = isProjectFile(path)
      ? await FollowedProject.open(path, { ...this.#options, imports: undefined }, this.#chain)
      : await openSource(path, this.#options);
    this.#inputs.set(path, source);
    source.watch('', this.#schedule, { onError: this.#warn });
    return source;
  }

  #watchFile(path: string): void {
    if (!this.#stops.has(path)) this.#stops.set(path, watchPath(path, this.#schedule, this.#warn));
  }

  readonly #schedule = (): void => {
    if (!this.#isClosed) this.#reopenSoon.schedule();
  };

  readonly #warn = (cause: unknown): void => {
    this.#options.onWarning?.({ message: (cause as Error).message, cause });
  };
}
