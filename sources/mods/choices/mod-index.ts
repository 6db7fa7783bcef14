// Which installed mods a choice is about. It belongs to a key, which outlasts a new version or file name.
import { VfsError, quote } from '../../../lib/errors.js';
import { fold } from '../../../lib/paths/fold.js';
import { suggestNames } from '../../../lib/paths/nearest-name.js';
import type { Mod } from '../mod.js';
import { bareNameOf, indexByName } from '../mod-names.js';

/** All the mods that have a key, or just one of them. */
export interface Target {
  /** As in `id:hd-trees` or `item:4711`. */
  key: string;
  copy?: string;
}

/** A mod's own id, else its Workshop item, else the id that its name gives. */
export function keyOf({ ownId, item, fileName, isFolder }: Mod): string {
  if (ownId === undefined && item) return `item:${item.owner}`;
  return `id:${ownId ?? bareNameOf({ name: fileName, isFolder })}`;
}

/** The key that some text means. What does not say otherwise is an id. */
export const keyIn = (text: string): string => (/^(id|item):/i.test(text) ? text : `id:${text}`);

/** Equal for equal targets. */
export const labelOf = ({ key, copy = '' }: Target): string => fold(`${key}\0${copy}`);

/** The installed mods, by all that may name them. */
export class ModIndex {
  readonly #byName: (name: string) => Mod | undefined;
  readonly #byKey = new Map<string, Mod[]>();
  readonly #byCopy = new Map<string, Mod>();
  readonly #copies = new Map<Mod, string>();

  /** `mods` is in natural name order. */
  constructor(readonly mods: readonly Mod[]) {
    this.#byName = indexByName(mods);
    for (const mod of mods) {
      // A choice for an item holds when an update gives it an id.
      const keys = new Set([keyOf(mod), ...(mod.item ? [`item:${mod.item.owner}`] : [])].map(fold));
      for (const key of keys) (this.#byKey.get(key) ?? this.#byKey.set(key, []).get(key)!).push(mod);
    }
    for (const mod of mods) {
      const place = mod.item && `item:${mod.item.place}`;
      const isFree = place && !this.#byKey.has(fold(place)) && !this.#byCopy.has(fold(place));
      this.#copies.set(mod, isFree ? place : mod.name);
      this.#byCopy.set(fold(this.#copies.get(mod)!), mod);
    }
  }

  modsOf({ key, copy }: Target): readonly Mod[] {
    if (copy === undefined) return this.#byKey.get(fold(key)) ?? [];
    const mod = this.#byCopy.get(fold(copy));
    return mod && fold(keyOf(mod)) === fold(key) ? [mod] : [];
  }

  /** Just this file or folder. */
  copyOf(mod: Mod): Target {
    return { key: keyOf(mod), copy: this.#copies.get(mod) };
  }

  /** What a choice for this mod is about: all its versions. Mods that load side by side are chosen one by one. */
  targetOf(mod: Mod): Target {
    const key = keyOf(mod);
    const group = this.modsOf({ key });
    const areVersions = key.startsWith('id:') && group.every(({ manifest, ownId }) => manifest ?? ownId);
    return group.length === 1 || areVersions ? { key } : this.copyOf(mod);
  }

  /** What text names, as people write it: a key means all its mods, and any other name means one. */
  find(text: string): { mod: Mod; target: Target } | undefined {
    const key = keyIn(text);
    const mod = this.#byName(text) ?? this.modsOf({ key })[0] ?? this.#byCopy.get(fold(text));
    return mod && { mod, target: this.modsOf({ key }).includes(mod) ? { key } : this.copyOf(mod) };
  }

  /** `find`, for a name that a call was given. */
  named(name: string): { mod: Mod; target: Target } {
    if (typeof name !== 'string') throw new VfsError('EINVAL', 'A mod is asked for by its name.');
    const found = this.find(name);
    if (found) return found;
    const known = suggestNames(
      name,
      this.mods.map((mod) => mod.name),
    );
    throw new VfsError('ENOENT', `No mod is named ${quote(name)}. ${known}`);
  }

  /** What a call that is given this name switches. */
  chosenBy(name: string): Target {
    const { mod, target } = this.named(name);
    return target.copy === undefined && fold(name) !== fold(mod.name) ? target : this.targetOf(mod);
  }
}
