// The player's order and what is switched off: from what was saved and what was chosen since, and back again.
import type { Mod } from '../mod.js';
import { compareVersions } from '../versions.js';
import { type ModIndex, type Target, labelOf } from './mod-index.js';

/** A line of the load order, an entry of a profile, or a call. */
export interface Choice extends Target {
  enabled: boolean;
  /** For a key that is off: not even a choice for one of its copies overrules it. */
  isFirm?: boolean;
}

/** The installed mods, as the player wants them. */
export interface Arrangement {
  order: readonly Mod[];
  disabled: ReadonlySet<Mod>;
}

/** What calls have chosen since the last save. It lies over the saved choices, and outlasts a rescan. */
export interface Unsaved {
  order: readonly Target[];
  /** The last wins. */
  switches: readonly Choice[];
}

/** Where nothing has been chosen. */
export const NOTHING_UNSAVED: Unsaved = { order: [], switches: [] };

/** Of several with one target, only the last stays. */
export function lastOfEach<One extends Target>(targets: readonly One[]): One[] {
  const last = new Map(targets.map((target, at) => [labelOf(target), at]));
  return targets.filter((target, at) => last.get(labelOf(target)) === at);
}

/** Mods that no choice names are on, and come last. Among saved choices, one for a copy beats one for its key. */
export function arrange(index: ModIndex, saved: readonly Choice[], unsaved = NOTHING_UNSAVED): Arrangement {
  const lines = lastOfEach(saved);
  const lineOf = new Map<Mod, number>();
  for (const isCopy of [false, true])
    for (const [at, line] of lines.entries())
      if ((line.copy !== undefined) === isCopy) for (const mod of index.modsOf(line)) lineOf.set(mod, at);

  const disabled = new Set(index.mods.filter((mod) => lines[lineOf.get(mod) ?? -1]?.enabled === false));
  for (const choice of [...lines.filter(({ isFirm }) => isFirm), ...unsaved.switches])
    for (const mod of index.modsOf(choice)) disabled[choice.enabled ? 'delete' : 'add'](mod);

  const places = new Map<Mod, number>();
  for (const [at, target] of unsaved.order.entries())
    for (const mod of index.modsOf(target)) if (!places.has(mod)) places.set(mod, at);
  const by = (ranks: Map<Mod, number>, last: number, a: Mod, b: Mod): number =>
    (ranks.get(a) ?? last) - (ranks.get(b) ?? last);
  const order = index.mods.toSorted(
    (a, b) => by(places, unsaved.order.length, a, b) || by(lineOf, lines.length, a, b),
  );
  return { order, disabled };
}

/** The targets for mods in an order. The versions of a mod have one place, which is that of the highest. */
export function targetsOf(index: ModIndex, order: readonly Mod[]): { target: Target; mod: Mod }[] {
  const all = order.map((mod) => ({ mod, target: index.targetOf(mod) }));
  const leaders = new Map<string, Mod>();
  for (const { mod, target } of all) {
    const leader = leaders.get(labelOf(target)) ?? mod;
    if (compareVersions(mod.manifest?.version, leader.manifest?.version) >= 0)
      leaders.set(labelOf(target), mod);
  }
  return all.filter(({ mod, target }) => leaders.get(labelOf(target)) === mod);
}

/** Choices that give this arrangement. Versions get one each only where some are on and some are off. */
export function choicesOf(index: ModIndex, { order, disabled }: Arrangement): Choice[] {
  const leaders = new Map(targetsOf(index, order).map(({ mod, target }) => [labelOf(target), mod]));
  const labelFor = (mod: Mod): string => labelOf(index.targetOf(mod));
  const differs = (mod: Mod): boolean => disabled.has(mod) !== disabled.has(leaders.get(labelFor(mod))!);
  const mixed = new Set(order.filter(differs).map(labelFor));
  return order.flatMap((mod) => {
    const enabled = !disabled.has(mod);
    if (mixed.has(labelFor(mod))) return { ...index.copyOf(mod), enabled };
    return leaders.get(labelFor(mod)) === mod ? { ...index.targetOf(mod), enabled } : [];
  });
}
