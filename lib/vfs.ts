import { VfsError, quote } from './errors.js';
import { FileSource } from './file-source.js';
import type { Found } from './found.js';
import { Mount, type MountOptions } from './layers/mount.js';
import { conflictsIn } from './layers/providers.js';
import { Request } from './layers/request.js';
import { type SourceCore, coreOf } from './layers/source-core.js';
import { suggestNames } from './paths/nearest-name.js';
import { fold } from './paths/fold.js';
import type { Conflict } from './source-values.js';
import type { VirtualStream } from './streams/virtual-stream.js';

function isNamed(core: SourceCore, name: string): boolean {
  if (typeof name !== 'string') throw new VfsError('EINVAL', 'A source is asked for by its name.');
  return fold(core.name) === fold(name);
}

interface VfsOptions {
  name?: string;
  /** @internal */
  defaultName?: string;
}

/** Sources in layers, read as one. It is a `FileSource` itself, and so mounts in another `Vfs`. */
export class Vfs extends FileSource {
  readonly #mounts: Mount[] = [];

  constructor(options: VfsOptions = {}) {
    super({ name: options.name, defaultName: options.defaultName ?? 'Vfs' });
    coreOf(this).mounts = this.#mounts;
  }

  /** What is mounted, winner first. */
  get sources(): FileSource[] {
    return this.#mounts.map((mount) => mount.core.source);
  }

  /** One source, to ask it alone. Sources in a nested `Vfs`, such as single mods, are found too. */
  source(name: string): FileSource {
    const cores = [...this.#mounts.map((mount) => mount.core), ...coreOf(this).family().slice(1)];
    const core = cores.find((candidate) => isNamed(candidate, name));
    if (!core) throw this.#unknownSource(name);
    return core.source;
  }

  /** The first mounted wins: a source goes to the bottom, unless `above` or `top` says otherwise. */
  mount<Source extends FileSource>(source: Source, options: MountOptions = {}): Source {
    if (options.top && options.above !== undefined) {
      throw new VfsError('EINVAL', 'A source is mounted either on top or above another one, not both.');
    }
    const bottom = this.#mounts.length;
    this.#put(
      source,
      options,
      options.top ? 0 : options.above === undefined ? bottom : this.#rankOf(options.above),
    );
    return source;
  }

  /** Returns the source, still open. What it hid comes back. */
  unmount(name: string): FileSource {
    const [mount] = this.#mounts.splice(this.#rankOf(name), 1);
    mount.detach();
    coreOf(this).reshape();
    return mount.core.source;
  }

  /** Puts a source in another's place, with the same mount options. Returns the old one, still open. */
  replace(name: string, source: FileSource): FileSource {
    const rank = this.#rankOf(name);
    const old = this.#mounts[rank];
    this.#put(source, old.options, rank, old);
    return old.core.source;
  }

  /** The files that more than one layer has or deletes, sorted by path. */
  conflicts(): Conflict[] {
    return conflictsIn(new Request(coreOf(this), '').stack);
  }

  // Every path is answered by the layers. A Vfs has no files of its own.

  protected lookUp(): undefined {
    return undefined;
  }

  protected listFolder(): Found[] {
    return [];
  }

  protected openFound(file: Found): VirtualStream {
    return this.open(`/${file.path}`);
  }

  protected override async release(): Promise<void> {
    const mounts = this.#mounts.splice(0);
    mounts.forEach((mount) => mount.detach());
    const closings = mounts.filter(({ options }) => !options.keepOpen).map(({ core }) => core.source.close());
    await Promise.allSettled(closings);
    await Promise.all(closings);
  }

  #put(source: FileSource, options: MountOptions, rank: number, replaced?: Mount): void {
    const own = coreOf(this);
    const core = coreOf(source);
    own.assertOpen();
    core.assertOpen();
    if (core.family().includes(own)) {
      throw new VfsError(
        'EINVAL',
        `${core.label} cannot be mounted in ${own.label}: it would contain itself.`,
      );
    }
    const mount = new Mount(own, core, { ...options });
    makeNameUnique(
      core,
      this.#mounts.filter((other) => other !== replaced).map((other) => other.core),
    );
    this.#mounts.splice(rank, replaced ? 1 : 0, mount);
    mount.attach();
    replaced?.detach();
    own.reshape();
  }

  #rankOf(name: string): number {
    coreOf(this).assertOpen();
    const rank = this.#mounts.findIndex((mount) => isNamed(mount.core, name));
    if (rank < 0) throw this.#unknownSource(name);
    return rank;
  }

  #unknownSource(name: string): VfsError {
    const names = suggestNames(
      name,
      this.sources.map((source) => source.name),
    );
    return new VfsError('ENOENT', `No source is named ${quote(name)} in ${coreOf(this).label}. ${names}`, {
      source: name,
    });
  }
}

/** Of two sources with one name, the one that got it by default is numbered. Two given names are an error. */
function makeNameUnique(core: SourceCore, others: SourceCore[]): void {
  const rival = others.find((other) => isNamed(other, core.name));
  if (!rival) return;
  const renamed = [core, rival].find((candidate) => candidate.hasDefaultName);
  if (!renamed || rival === core) {
    const advice =
      rival === core ? 'To show it in two places, mount it in a nested Vfs.' : 'Give each its own name.';
    throw new VfsError('EINVAL', `A source named ${quote(core.name)} is mounted already. ${advice}`, {
      source: core.name,
    });
  }
  const taken = new Set(others.map((other) => fold(other.name)));
  let number = 2;
  while (taken.has(fold(`${renamed.name} (${number})`))) number++;
  renamed.name = `${renamed.name} (${number})`;
}
