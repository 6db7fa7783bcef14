import { type FileSource, MemorySource, type ModsSource, Vfs } from '../../index.js';
import type { LiveLayer } from './messages.js';

interface Switch extends LiveLayer {
  flip(): void;
}

const hasMods = (source: FileSource): source is ModsSource => source instanceof Vfs && 'mods' in source;

/** Switches a game's layers and mods off and on, and can put all back as the game had it. */
export class LayerSwitches {
  /** A layer that is off, by the empty source that keeps its place and its defined paths. */
  readonly #parked = new WeakMap<FileSource, FileSource>();
  /** What puts back each that is not as the game had it. */
  readonly #undoings = new Map<string, () => void>();

  constructor(private readonly root: FileSource) {}

  /** Winner first. */
  get layers(): LiveLayer[] {
    return this.#switchesIn(this.root, []);
  }

  set(id: string, isOn: boolean): void {
    const layer = this.#switchesIn(this.root, []).find((candidate) => candidate.id === id);
    if (!layer || layer.fixed || layer.isOn === isOn) return;
    layer.flip();
    if (!this.#undoings.delete(id)) this.#undoings.set(id, () => this.set(id, !isOn));
  }

  /** The last first, since a group hides the switches in it while it is off. */
  restore(): void {
    for (const undo of [...this.#undoings.values()].reverse()) undo();
    this.#undoings.clear();
  }

  #switchesIn(group: FileSource, around: string[]): Switch[] {
    const place = (name: string): Omit<LiveLayer, 'isOn'> => ({
      id: JSON.stringify([...around, name]),
      name,
      depth: around.length,
    });
    if (hasMods(group)) {
      return group.mods.reverse().map(({ name, enabled, reason }) => ({
        ...place(name),
        isOn: enabled,
        fixed: reason?.code === 'disabled' ? undefined : reason?.message,
        flip: () => (enabled ? group.disable(name) : group.enable(name)),
      }));
    }
    if (!(group instanceof Vfs)) return [];
    return group.sources.flatMap((source) => [
      {
        ...place(source.name),
        isOn: !this.#parked.has(source),
        fixed: source.writable ? 'The game writes to it, so it stays on.' : undefined,
        flip: () => void group.replace(source.name, this.#parked.get(source) ?? this.#standInFor(source)),
      },
      ...this.#switchesIn(source, [...around, source.name]),
    ]);
  }

  #standInFor(source: FileSource): FileSource {
    const standIn = new MemorySource({}, { name: source.name, writable: false });
    for (const [name, folder] of Object.entries(source.definedPaths)) standIn.definePath(name, `/${folder}`);
    this.#parked.set(standIn, source);
    return standIn;
  }
}
