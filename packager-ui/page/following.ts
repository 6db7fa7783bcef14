// Keeps the page on the server's state, whoever changes it: this page, another, or the disk.
import type { View } from '../server/protocol.js';
import { call } from './api.js';
import { FRESH, state, update } from './store.js';
import { folderOf, withListing } from './tree.js';

const RETRY_MS = 2000;

let revision = -1;

/** Shows the server's view, keeping the user's place as far as it still exists. */
export async function showView(view: View): Promise<void> {
  if (view.revision <= revision) return;
  const { work, listing } = view;
  const isKnown = listing.version === state.tree.version;
  if (!isKnown && listing.base !== undefined && listing.base !== state.tree.version)
    return showView(await call('follow', { revision: -1 }));
  revision = view.revision;
  if (state.work && state.work.id !== work.id) update(FRESH);
  const tree = isKnown ? state.tree : withListing(state.tree, listing);
  let { folder, selection } = state;
  while (!tree.byPath.get(folder)?.children) folder = folderOf(folder);
  if (!isKnown) selection = new Set([...selection].filter((path) => tree.byPath.has(path)));
  // A comparison holds for the steps that had been made. What the disk has done since, building the patch finds out.
  const { older, newer } = state.comparison;
  const comparison = work.step === state.work?.step ? state.comparison : { older, newer };
  update({ work, tree, folder, selection, comparison });
}

/** Waits for what the server already has, as after a build. */
export const catchUp = async (): Promise<void> =>
  showView(await call('follow', { revision: -1, since: state.tree.version }));

/** A browser has few connections for each server, so a tab that is out of sight gives its own up. */
export async function follow(): Promise<void> {
  const hiding = new AbortController();
  const { signal } = hiding;
  const onVisibility = (): void => {
    hiding.abort();
    void follow();
  };
  document.addEventListener('visibilitychange', onVisibility, { once: true });
  while (!document.hidden && !signal.aborted) {
    try {
      // A page that was cut off asks for an answer at once, to learn that it is back.
      const known = state.isCutOff ? -1 : revision;
      await showView(await call('follow', { revision: known, since: state.tree.version }, { signal }));
      update({ isCutOff: false });
    } catch {
      if (signal.aborted) return;
      update({ isCutOff: true });
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}
