// For sources whose `standingIn` depends on what lies around them.
import type { FileSource } from '../file-source.js';
import type { Found } from '../found.js';
import { coreOf } from '../layers/core-of.js';
import { sharesOf } from '../layers/preloading.js';
import type { Notice } from '../layers/source-core.js';
import { mountedLayers } from '../layers/standings.js';
import type { StackedSource } from '../stacking.js';

/** The innermost sources of a source, winner first, with those that are hidden. */
export const stackedIn = (source: FileSource): StackedSource[] => mountedLayers(coreOf(source));

/** The files of one of its innermost sources that readers of `source` can come to need. */
export const shownFilesOf = (source: FileSource, inner: FileSource): Found[] =>
  sharesOf(coreOf(source), '', {}).find(([core]) => core.source === inner)?.[1] ?? [];

/** The layers of a source that refuse to be read, each with its reason. */
export const refusalsIn = (source: FileSource): { source: FileSource; error: Error }[] =>
  coreOf(source).stack.layers.flatMap(({ core, refusal }) =>
    refusal ? { source: core.source, error: refusal } : [],
  );

/** Has every `Vfs` that holds the source call `standingIn` again when it is next used. */
export const outdateStandings = (source: FileSource): void => coreOf(source).reshape();

/** Has every `Vfs` that holds the source call `standingIn` now, if it has changed since it last did. */
export function settleAround(source: FileSource): void {
  for (const owner of [...(coreOf(source).owners ?? [])]) {
    void owner.stack;
    settleAround(owner.source);
  }
}

/**
 * Calls `react` with each source in `source` that changes, until the returned function runs. Watchers are told if it
 * fails. It starts no watching itself.
 */
export function onChangeIn(
  source: FileSource,
  react: (changed: FileSource) => Promise<void> | undefined,
): () => void {
  const core = coreOf(source);
  const listener = (notice: Notice): void => {
    if (notice.type !== 'change') return;
    react(notice.core.source)?.catch((error) =>
      (core.isWatched ? core : notice.core).announce({ type: 'error', error }),
    );
  };
  core.listeners.add(listener);
  return () => void core.listeners.delete(listener);
}
