// Decides from the manifests which mods load, and in what order. It reads no file.
import { quote } from '../../lib/errors.js';
import { fold } from '../../lib/paths/fold.js';
import { groupsInOrder } from './dependency-graph.js';
import { compareVersions, isInRange } from './versions.js';
import { type ModName, bareNameOf } from './mod-names.js';
import type { ModManifest, ModReason } from './mod-types.js';
import type { Provided } from './provided.js';

/** What resolving knows of a mod. */
export interface Declared extends ModName {
  manifest?: Pick<ModManifest, 'id' | 'version'> & Partial<ModManifest>;
  /** Known even where the manifest is broken. */
  ownId?: string;
  /** It stands for something that the game provides. */
  isGame?: boolean;
}

/** One line of a manifest, with the installed mod that it means. */
interface Relation {
  id: string;
  range: string;
  target: Declared | undefined;
}

const versionOf = (mod: Declared): string | undefined => mod.manifest?.version;
const fits = ({ target, range }: Relation): boolean => isInRange(versionOf(target!), range);
const targetsOf = (relations: Relation[]): Declared[] => relations.flatMap(({ target }) => target ?? []);
const wanted = ({ id, range }: Relation): string => (range === '*' ? quote(id) : `${quote(id)} ${range}`);

function faultIn({ id, range, target }: Relation, code: string, message: string): ModReason {
  return { code, message, isFault: true, id, range, ...(target && !target.isGame && { other: target.name }) };
}

function wrongVersion(relation: Relation, verb: string): ModReason {
  const { name, manifest, isGame } = relation.target!;
  const found = manifest?.version
    ? `${isGame ? 'has' : 'is'} version ${manifest.version}`
    : 'names no version';
  const state = isGame
    ? `the game ${found}. Get a version of the mod that is made for this game`
    : `${quote(name)} ${found}. Install a version that fits`;
  const message = `It ${verb} ${wanted(relation)}, but ${state}.`;
  return faultIn(relation, 'wrong-version', message);
}

function conflict(relation: Relation): ModReason {
  const message = relation.target!.isGame
    ? `It conflicts with ${wanted(relation)}, which is part of the game.`
    : `It conflicts with ${quote(relation.target!.name)}. Disable one of the two.`;
  return faultIn(relation, 'conflict', message);
}

class Resolution {
  readonly #byId = new Map<string, Declared>();
  readonly #loaded = new Set<Declared>();
  /** For each mod, a loaded one that cannot be loaded with it. */
  readonly #barredBy = new Map<Declared, Declared>();

  constructor(
    private readonly mods: readonly Declared[],
    private readonly reasons: Map<Declared, ModReason>,
  ) {}

  /** Each id means its highest enabled version. A mod without a manifest answers to its name. */
  chooseVersions(): void {
    const isOut = (mod: Declared): number => Number(this.reasons.has(mod));
    const lack = (mod: Declared): number => Number(!mod.manifest);
    const idOf = (mod: Declared): string => fold(mod.ownId ?? mod.manifest?.id ?? bareNameOf(mod));
    for (const mod of this.mods) {
      const best = this.#byId.get(idOf(mod)) ?? mod;
      const lead =
        isOut(best) - isOut(mod) ||
        lack(best) - lack(mod) ||
        compareVersions(versionOf(mod), versionOf(best));
      if (lead >= 0) this.#byId.set(idOf(mod), mod);
    }
    for (const mod of this.#remaining()) {
      const best = this.#byId.get(idOf(mod))!;
      if (best === mod || !mod.manifest) continue;
      const version = versionOf(best) ? `version ${versionOf(best)}` : 'another copy';
      const message = `${quote(best.name)} is ${version} of it, and takes its place. Remove one of the two.`;
      const { id } = mod.manifest;
      this.reasons.set(mod, { code: 'superseded', message, isFault: false, id, other: best.name });
    }
  }

  /** What the game provides is always there, and no mod can pass for it. */
  provide(provided: Provided): void {
    for (const [id, version] of provided) {
      const game = { name: id, manifest: { id, version }, isGame: true };
      this.#byId.set(id, game);
      this.#loaded.add(game);
    }
  }

  leaveOutCycles(): void {
    for (const group of groupsInOrder(this.#remaining(), (mod) => this.#needs(mod))) {
      const members = new Set(group);
      for (const mod of group) {
        const back = this.#relations(mod, 'dependencies').find(({ target }) => members.has(target!));
        if (!back) continue;
        const circle = group.length > 1 ? `${quote(back.id)}, which in turn needs it` : 'itself';
        const message = `It needs ${circle}, so no order can be right. Its author must mend the manifest.`;
        this.reasons.set(mod, faultIn(back, 'cycle', message));
      }
    }
  }

  /** A mod is decided after all that it needs or objects to. Where that goes round, the later in the order is first. */
  admit(): void {
    const edgesOf = (mod: Declared): Declared[] => [...this.#needs(mod), ...targetsOf(this.#objections(mod))];
    for (const group of groupsInOrder(this.#remaining(), edgesOf)) {
      for (const [mod] of groupsInOrder(group.reverse(), (one) => this.#needs(one))) {
        const reason = this.#unmetNeed(mod) ?? this.#clash(mod);
        if (reason) {
          this.reasons.set(mod, reason);
          continue;
        }
        this.#loaded.add(mod);
        for (const rival of targetsOf(this.#objections(mod))) this.#barredBy.set(rival, mod);
      }
    }
  }

  /** Optional dependencies that go round cannot all be kept, so among those mods only the others count. */
  order(): Declared[] {
    const edgesOf = (mod: Declared): Declared[] =>
      (this.#loaded.has(mod)
        ? [...this.#needs(mod), ...targetsOf(this.#relations(mod, 'optionalDependencies'))]
        : []
      ).filter((target) => this.#loaded.has(target));
    return groupsInOrder(this.mods, edgesOf).flatMap((group) =>
      groupsInOrder(group, (mod) => this.#needs(mod)).flat(),
    );
  }

  #remaining(): Declared[] {
    return this.mods.filter((mod) => !this.reasons.has(mod));
  }

  #relations(mod: Declared, field: 'dependencies' | 'optionalDependencies' | 'conflicts'): Relation[] {
    return Object.entries(mod.manifest?.[field] ?? {}).map(([id, range]) => ({
      id,
      range,
      target: this.#byId.get(fold(id)),
    }));
  }

  #needs(mod: Declared): Declared[] {
    return targetsOf(this.#relations(mod, 'dependencies'));
  }

  /** The installed mods beside which it cannot load: its conflicts, and optional dependencies of a wrong version. */
  #objections(mod: Declared): (Relation & { isConflict?: boolean })[] {
    const isOther = ({ target }: Relation): boolean => target !== undefined && target !== mod;
    const conflicts = this.#relations(mod, 'conflicts').filter((one) => isOther(one) && fits(one));
    const misfits = this.#relations(mod, 'optionalDependencies').filter((one) => isOther(one) && !fits(one));
    return [...conflicts.map((one) => ({ ...one, isConflict: true })), ...misfits];
  }

  #unmetNeed(mod: Declared): ModReason | undefined {
    for (const relation of this.#relations(mod, 'dependencies')) {
      const { target } = relation;
      const needs = `It needs ${wanted(relation)}`;
      if (!target)
        return faultIn(relation, 'missing-dependency', `${needs}, which is not installed. Install it.`);
      if (!this.#loaded.has(target)) {
        const isDisabled = this.reasons.get(target)!.code === 'disabled';
        const state = isDisabled ? 'disabled. Enable it' : 'left out. Mend that first';
        return faultIn(relation, 'dependency-left-out', `${needs}, but ${quote(target.name)} is ${state}.`);
      }
      if (!fits(relation)) return wrongVersion(relation, 'needs');
    }
    return undefined;
  }

  #clash(mod: Declared): ModReason | undefined {
    const own = this.#objections(mod).find(({ target }) => this.#loaded.has(target!));
    if (own) return own.isConflict ? conflict(own) : wrongVersion(own, 'works only with');
    const target = this.#barredBy.get(mod);
    return target && conflict({ id: target.manifest!.id, range: '*', target });
  }
}

/**
 * Takes mods in the player's order, and gives them in load order. `reasons` comes with those that are out already, and
 * gains those that the manifests rule out.
 */
export function resolveMods<Mod extends Declared>(
  mods: readonly Mod[],
  reasons: Map<Mod, ModReason>,
  provided: Provided = new Map(),
): Mod[] {
  const resolution = new Resolution(mods, reasons);
  resolution.chooseVersions();
  resolution.provide(provided);
  resolution.leaveOutCycles();
  resolution.admit();
  return resolution.order() as Mod[];
}
