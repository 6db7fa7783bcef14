import { codeOf, messageOf, quote } from '../../lib/errors.js';
import { resolveLimits } from '../../lib/limits.js';
import { Glob } from '../../lib/paths/glob.js';
import { isWatched } from '../../lib/services/source-facts.js';
import type { Warning } from '../../lib/source-values.js';
import { HardDiskSource } from '../hard-disk/hard-disk-source.js';
import { StorageSource } from '../storage/storage-source.js';
import { type Choice, arrange } from './choices/arrangement.js';
import { parseLoadOrder } from './choices/load-order.js';
import { ModIndex } from './choices/mod-index.js';
import type { OrderFile } from './choices/order-file.js';
import type { ModFolder } from './folders/mod-folder.js';
import { MemoryBudget, heldBy } from './held-mods.js';
import { type Mod, inspectMod, isOnDisk, openMod } from './mod.js';
import { type Candidate, adviceOnStray, findCandidates } from './mod-candidates.js';
import { isPart, partsOf, warnOfLooseParts } from './mod-parts.js';
import type { ModsOptions } from './mod-types.js';
import { type Provided, findProvided } from './provided.js';

/** Where mods and their order are kept. */
export interface ModPlaces {
  folders: readonly ModFolder[];
  orderFile: OrderFile | undefined;
}

/** For one scan. */
export interface ScanOptions extends ModsOptions {
  /** Watchers have just started on the folder mods, and find what has changed in them. */
  trustsWatchers?: boolean;
}

/** What one look at the folders found. */
export interface Scan {
  index: ModIndex;
  /** What the load-order file says. */
  saved: readonly Choice[];
  provided: Provided;
  /** Of all but single mods. */
  warnings: readonly Warning[];
}

/** The state before the first look. */
export const NO_SCAN: Scan = { index: new ModIndex([]), saved: [], provided: new Map(), warnings: [] };

/** Closes the sources that a scan has opened, when it is not to be used. */
export async function closeUnused(mods: readonly Mod[], earlier: readonly Mod[]): Promise<void> {
  const inUse = new Set(earlier.map(({ source }) => source));
  await Promise.all(mods.map(({ source }) => (inUse.has(source) ? undefined : source?.close())));
}

/** The option `pattern`. */
export const patternOf = ({ pattern, limits }: ModsOptions): Glob | undefined =>
  pattern === undefined ? undefined : new Glob(pattern, { limits });

/** The mod with its open source, if the candidate is still that. An archive that is watched follows its own rebuilds. */
async function reuse(
  old: Mod | undefined,
  candidate: Candidate,
  options: ScanOptions,
): Promise<Mod | undefined> {
  if (old?.path !== candidate.path || old.isFolder !== candidate.isFolder) return undefined;
  const source = old.source!;
  const isSame = old.stamp === candidate.stamp && !(old.isFolder && isOnDisk(old));
  if (isSame && !old.fault && partsOf(source).length === 0) return old;
  const follows = isOnDisk(old) && !old.isNested && (old.isFolder || isWatched(source));
  if (!isSame && !follows) return undefined;
  try {
    if (source instanceof HardDiskSource && !options.trustsWatchers) source.refresh();
    if (source instanceof StorageSource) await source.catchUp();
    const mod = await inspectMod(candidate, old, options);
    return mod.onlyArchive === undefined ? mod : undefined;
  } catch {
    // Opening it anew reports why.
    return undefined;
  }
}

/** A folder in the file's place holds no order, so the mods can do without. Any other failure might enable one. */
async function orderIn(
  file: OrderFile | undefined,
  { strict }: ScanOptions,
  warnings: Warning[],
): Promise<string> {
  try {
    const text = (await file?.text()) ?? '';
    for (const message of file?.warnOfMisnamed(text !== '') ?? [])
      warnings.push({ message, path: file!.path });
    return text;
  } catch (cause) {
    if (strict || codeOf(cause) !== 'EISDIR') throw cause;
    warnings.push({ message: messageOf(cause), path: file!.path, cause });
    return '';
  }
}

function isDisabledBy(order: string, mod: Mod): boolean {
  const index = new ModIndex([mod]);
  return arrange(index, parseLoadOrder(order, index).choices).disabled.has(mod);
}

/** Opens what is new, and takes the rest from `earlier`. If it fails, it leaves nothing new open. */
export async function scanMods(
  { folders, orderFile }: ModPlaces,
  earlier: readonly Mod[],
  options: ScanOptions,
): Promise<Scan> {
  const { items = [], manifest, signal } = options;
  const candidates = findCandidates(folders, [items].flat(), patternOf(options));
  const warnings: Warning[] = [];
  const order = await orderIn(orderFile, options, warnings);
  const provided = await findProvided(options, (message) => warnings.push({ message }));
  const byName = new Map(earlier.map((mod) => [mod.name, mod]));
  const mods: Mod[] = [];
  const parts = new Set(candidates.filter((one) => !one.isFolder && isOnDisk(one) && isPart(one.path)));
  const budget = new MemoryBudget(resolveLimits(options.limits));
  try {
    for (const candidate of candidates.filter((one) => one.path !== orderFile?.path && !parts.has(one))) {
      signal?.throwIfAborted();
      const { name, path } = candidate;
      const mod = (await reuse(byName.get(name), candidate, options)) ?? (await openMod(candidate, options));
      const advice = !mod && adviceOnStray(candidate, manifest);
      if (mod) mods.push(mod);
      // Which mods load is known only when all are open, and by then they must not have filled the memory.
      const held = mod && heldBy(mod);
      const isOut = held && (isDisabledBy(order, mod) || budget.admit(mod));
      if (isOut && mod.source !== byName.get(name)?.source) held.hold(false);
      if (advice) warnings.push({ message: `${quote(name)} ${advice}.`, path });
    }
    const index = new ModIndex(mods);
    const listed = parseLoadOrder(order, index);
    const unknown = listed.warnings().map((message) => ({ message, path: orderFile!.path }));
    return {
      index,
      saved: listed.choices,
      provided,
      warnings: [...warnings, ...warnOfLooseParts([...parts], mods), ...unknown],
    };
  } catch (error) {
    await closeUnused(mods, earlier);
    throw error;
  }
}
