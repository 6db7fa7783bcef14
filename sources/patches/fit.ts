// Whether a patch lies over the content that it was made for.
import { VfsError, quote } from '../../lib/errors.js';
import { fold } from '../../lib/paths/fold.js';
import { labelOf } from '../../lib/services/source-facts.js';
import type { StackedSource, Stacking, Standing } from '../../lib/stacking.js';
import { contentOf, lineageOf } from './lineage.js';

const liesWith = (a: StackedSource, b: StackedSource): boolean => fold(a.at) === fold(b.at);

/** Whether the layer is a patch that must have its base below it. */
export function needsBase({ source, checkBase }: StackedSource): boolean {
  const { baseId, isTrusted } = lineageOf(source);
  return baseId !== undefined && checkBase && !isTrusted;
}

export function baseAmong(below: readonly StackedSource[], patch: StackedSource): StackedSource | undefined {
  const { baseId } = lineageOf(patch.source);
  return below.find((base) => contentOf(base.source) === baseId && liesWith(base, patch));
}

/** The layer below that already has what the patch leads to, at once or through further patches. */
function includerOf(patch: Stacking): StackedSource | undefined {
  const steps = patch.all.filter((layer) => liesWith(layer, patch)).map(({ source }) => lineageOf(source));
  const reached = new Set([contentOf(patch.source)]);
  for (const id of reached)
    for (const step of steps) if (step.baseId === id && id) reached.add(step.contentId);
  return patch.below().find((base) => liesWith(base, patch) && reached.has(contentOf(base.source) ?? ''));
}

function whyMisfit({ source, at, below }: Stacking): string {
  const short = (id: string | undefined): string => id?.slice(0, 12) ?? 'no content id';
  const { baseId } = lineageOf(source);
  const misplaced = below().find((base) => contentOf(base.source) === baseId);
  if (misplaced) {
    const base = `${labelOf(misplaced.source)} at ${quote(`/${misplaced.at}`)}`;
    return `is mounted at ${quote(`/${at}`)}, but its base ${base}. Give both the same mount point.`;
  }
  const partial = below().find((base) => lineageOf(base.source).partial);
  if (partial)
    return `does not fit ${labelOf(partial.source)}, which has only some files of its release. Install all of them.`;
  const found = below().map((base) => `${labelOf(base.source)} has ${short(contentOf(base.source))}`);
  return (
    `starts from content ${short(baseId)}, but below it ${found.join(', ') || 'nothing is mounted'}. ` +
    'Mount the base and the earlier patches that it was made for. For a base that is a loose folder, ' +
    'turn the check off: CheckBase="false" on the patch in XML, or { checkBase: false } in code.'
  );
}

/** For a patch whose base is not below it: the error that says so, and whether it is merely not needed. */
export function misfitOf(patch: Stacking): { error: VfsError; isIncluded: boolean } {
  const { source } = patch;
  const includer = includerOf(patch);
  const why = includer
    ? `is not needed, since ${labelOf(includer.source)} already includes it.`
    : whyMisfit(patch);
  const error = new VfsError('ERR_VFS_CHANGED', `The patch ${labelOf(source)} ${why}`, {
    source: source.name,
  });
  return { error, isIncluded: includer !== undefined };
}

/**
 * How an archive shows in a stack. A patch that a layer below includes is hidden, and one over a .jpak that it does not
 * fit is refused. Over folders and ZIPs alone, only `checkPatches` can tell.
 */
export function standingOfArchive(patch: Stacking): Standing | undefined {
  const { baseId, optional } = lineageOf(patch.source);
  if (baseId === undefined) return undefined;
  const below = patch.below();
  const base = baseAmong(below, patch);
  // A base that is not a .jpak has no recorded id, so the nearest layer without one is taken for it.
  const shown = { partOf: (base ?? below.find(({ source }) => contentOf(source) === undefined))?.source };
  if (base || !needsBase(patch)) return shown;

  const { error, isIncluded } = misfitOf(patch);
  const isOtherVersion = (lower: StackedSource): boolean =>
    liesWith(lower, patch) && contentOf(lower.source) !== undefined && !optional?.isBeside(lower.source);
  if (!isIncluded && !below.some(isOtherVersion)) return shown;
  optional?.onMisfit(error, isIncluded);
  return isIncluded || optional ? { hidden: true } : { ...shown, refusal: error };
}
