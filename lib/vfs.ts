import { checkOptions, PROTECTIONS } from './check-options.js';
import { VfsError, quote } from './errors.js';
import { FileSource } from './file-source.js';
import type { Found } from './found.js';
import { Mount } from './layers/mount.js';
import { coreOf } from './layers/core-of.js';
import { conflictsIn } from './layers/providers.js';
import { Request } from './layers/request.js';
import type { MountOptions } from './mount-options.js';
import { suggestNames } from './paths/nearest-name.js';
import { fold } from './paths/fold.js';
import type { Conflict } from './source-values.js';
import type { VirtualStream } from './streams/virtual-stream.js';

const nameIn = (mount: Mount): string => mount.alias ?? mount.core.name;

const withNested = (mount: Mount): Mount[] => [mount, ...(mount.core.mounts ?? []).flatMap(withNested)];

function isNamed(mount: Mount, name: string): boolean {
  if (typeof name !== 'string') throw new VfsError('EINVAL', 'A source is asked for by its name.');
  return fold(nameIn(mount)) === fold(name);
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
    checkOptions(options, 'new Vfs', PROTECTIONS);
    super({ name: options.name, defaultName: options.defaultName ?? 'Vfs' });
    coreOf(this).mounts = this.#mounts;
  }

  /** What is mounted, each once, winner first. */
  get sources(): FileSource[] {
    return [...new Set(this.#mounts.map((mount) => mount.core.source))];
  }

  /** One source, to ask it alone. Sources in a nested `Vfs`, such as single mods, are found too. */
  source(name: string): FileSource;
  /** With the type that the caller knows it to have, as in `vfs.source<ModsSource>('Mods')`. */
  source<Source extends FileSource>(name: string): Source;
  source(name: string): FileSource {
    const mounts = [...this.#mounts, ...this.#mounts.flatMap(withNested)];
    const mount = mounts.find((candidate) => isNamed(candidate, name));
    if (!mount) throw this.#unknownSource(name);
    return mount.core.source;
  }

  /** The first mounted wins: a source goes to the bottom, unless `above` or `top` says otherwise. */
  mount<Source extends FileSource>(source: Source, options: MountOptions = {}): Source {
    checkOptions(options, 'mount', PROTECTIONS);
    if (options.top && options.above !== undefined) {
      throw new VfsError('EINVAL', 'A source is mounted either on top or above another one, not both.');
    }
    if (options.name !== undefined && (typeof options.name !== 'string' || options.name === ''))
      throw new VfsError('EINVAL', "A source's name must be text that is not empty.");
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
      mount,
      this.#mounts.filter((other) => other !== replaced),
    );
    this.#mounts.splice(rank, replaced ? 1 : 0, mount);
    mount.attach();
    replaced?.detach();
    own.reshape();
  }

  #rankOf(name: string): number {
    coreOf(this).assertOpen();
    const rank = this.#mounts.findIndex((mount) => isNamed(mount, name));
    if (rank < 0) throw this.#unknownSource(name);
    return rank;
  }

  #unknownSource(name: string): VfsError {
    const names = suggestNames(name, this.#mounts.map(nameIn));
    return new VfsError('ENOENT', `No source is named ${quote(name)} in ${coreOf(this).label}. ${names}`, {
      source: name,
    });
  }
}

/** Of two sources with one name, the one that got it by default is numbered. Two given names are an error. */
function makeNameUnique(mount: Mount, others: Mount[]): void {
  const { core } = mount;
  const isUnnamed = ({ options }: Mount): boolean => options.name === undefined;
  const twin = others.find((other) => other.core === core && isUnnamed(other) && isUnnamed(mount));
  const rival = twin ?? others.find((other) => isNamed(other, nameIn(mount)));
  if (!rival) return;
  const renamed = [mount, rival].find((candidate) => isUnnamed(candidate) && candidate.core.hasDefaultName);
  if (!renamed || twin) {
    const advice = twin ? 'To mount it again, give the option "name".' : 'Give each its own name.';
    throw new VfsError('EINVAL', `A source named ${quote(nameIn(mount))} is mounted already. ${advice}`, {
      source: nameIn(mount),
    });
  }
  const name = nameIn(renamed);
  const taken = new Set(others.map((other) => fold(nameIn(other))));
  let number = 2;
  while (taken.has(fold(`${name} (${number})`))) number++;
  renamed.rename(`${name} (${number})`);
}
