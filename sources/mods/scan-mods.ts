import { codeOf, messageOf, quote } from '../../lib/errors.js';
import { resolveLimits } from '../../lib/limits.js';
import { Glob } from '../../lib/paths/glob.js';
import { isWatched } from '../../lib/services/source-facts.js';
import type { Warning } from '../../lib/source-values.js';
import { HardDiskSource } from '../hard-disk/hard-disk-source.js';
import { StorageSource } from '../storage/storage-source.js';
import { MemoryBudget, heldBy } from './held-mods.js';
import { readLoadOrder } from './load-order.js';
import { type Mod, inspectMod, openMod } from './mod.js';
import { type Candidate, adviceOnStray, findCandidates } from './mod-candidates.js';
import { isPart, partsOf, warnOfLooseParts } from './mod-parts.js';
import type { ModsOptions } from './mod-types.js';

/** For one scan. */
export interface ScanOptions extends ModsOptions {
  /** Watchers have just started on the folder mods, and find what has changed in them. */
  trustsWatchers?: boolean;
}

/** What one look at the disk found. */
export interface Scan {
  /** In natural name order. */
  mods: readonly Mod[];
  /** The names that the load-order file lists, and those that it disables. */
  order: readonly string[];
  disabled: ReadonlySet<string>;
  /** Of all but single mods. */
  warnings: readonly Warning[];
}

/** The state before the first look. */
export const NO_SCAN: Scan = { mods: [], order: [], disabled: new Set(), warnings: [] };

/** Closes the sources that a scan has opened, when it is not to be used. */
export async function closeUnused(mods: readonly Mod[], earlier: readonly Mod[]): Promise<void> {
  const inUse = new Set(earlier.map(({ source }) => source));
  await Promise.all(mods.map(({ source }) => (inUse.has(source) ? undefined : source?.close())));
}

/** The mod with its open source, if the candidate is still that. An archive that is watched follows its own rebuilds. */
async function reuse(
  old: Mod | undefined,
  candidate: Candidate,
  options: ScanOptions,
): Promise<Mod | undefined> {
  if (old?.path !== candidate.path || old.isFolder !== candidate.isFolder) return undefined;
  const source = old.source!;
  const isSameArchive = !old.isFolder && old.stamp === candidate.stamp;
  if (isSameArchive && !old.fault && partsOf(source).length === 0) return old;
  if (!old.isFolder && !isSameArchive && (candidate.file || !isWatched(source))) return undefined;
  try {
    if (source instanceof HardDiskSource && !options.trustsWatchers) source.refresh();
    if (source instanceof StorageSource) await source.catchUp();
    return await inspectMod(candidate, old, options);
  } catch {
    // Opening it anew reports why.
    return undefined;
  }
}

/** A folder in the file's place holds no order, so the mods can do without. Any other failure might enable one. */
function orderFrom(
  path: string | undefined,
  mods: readonly Mod[],
  { strict, limits }: ScanOptions,
): Omit<Scan, 'mods'> {
  if (path === undefined) return NO_SCAN;
  try {
    const { names, disabled, warnings } = readLoadOrder(path, mods, resolveLimits(limits));
    return { order: names, disabled, warnings: warnings.map((message) => ({ message, path })) };
  } catch (cause) {
    if (strict || codeOf(cause) !== 'EISDIR') throw cause;
    return { ...NO_SCAN, warnings: [{ message: messageOf(cause), path, cause }] };
  }
}

/** Opens what is new, and takes the rest from `earlier`. If it fails, it leaves nothing new open. */
export async function scanMods(
  folders: readonly string[],
  loadOrder: string | undefined,
  earlier: readonly Mod[],
  options: ScanOptions,
): Promise<Scan> {
  const { items = [], pattern, manifest, signal } = options;
  const glob = pattern === undefined ? undefined : new Glob(pattern, { limits: options.limits });
  const candidates = findCandidates(folders, [items].flat(), glob);
  const byName = new Map(earlier.map((mod) => [mod.name, mod]));
  const mods: Mod[] = [];
  const strays: Warning[] = [];
  const parts = new Set(candidates.filter(({ isFolder, file, path }) => !isFolder && !file && isPart(path)));
  const budget = new MemoryBudget(resolveLimits(options.limits));
  try {
    for (const candidate of candidates.filter((one) => one.path !== loadOrder && !parts.has(one))) {
      signal?.throwIfAborted();
      const { name, path } = candidate;
      const mod = (await reuse(byName.get(name), candidate, options)) ?? (await openMod(candidate, options));
      const advice = !mod && adviceOnStray(candidate, manifest);
      if (mod) mods.push(mod);
      // Which mods load is known only when all are open, and by then they must not have filled the memory.
      const held = mod && heldBy(mod);
      const isOut = held && (orderFrom(loadOrder, [mod], options).disabled.has(name) || budget.admit(mod));
      if (isOut && mod.source !== byName.get(name)?.source) held.hold(false);
      if (advice) strays.push({ message: `${quote(name)} ${advice}.`, path });
    }
    const listed = orderFrom(loadOrder, mods, options);
    return {
      ...listed,
      mods,
      warnings: [...strays, ...warnOfLooseParts([...parts], mods), ...listed.warnings],
    };
  } catch (error) {
    await closeUnused(mods, earlier);
    throw error;
  }
}
