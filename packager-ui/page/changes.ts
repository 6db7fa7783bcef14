// The calls that change the work. Dialogs make them too, so they lie apart from the actions that open dialogs.
import type { CallName, CallRequest, View } from '../server/protocol.js';
import { guarded, request } from './requests.js';
import { showView, state, update } from './store.js';
import { folderOf } from './tree.js';

/** Makes a call that changes the work. Tells whether it was made. */
export async function change<Name extends CallName>(name: Name, body: CallRequest<Name>): Promise<boolean> {
  const view = (await request(name, body)) as View | undefined;
  if (view) showView(view);
  return view !== undefined;
}

/** Says what was just done, with a way back. */
export function announceChange(): void {
  if (state.work!.undo) update({ toast: { text: state.work!.undo, canUndo: true } });
}

export const openPath = guarded(async (path?: string) => {
  const view = await request('open', { path });
  if (view) showView(view, true);
});

export const moveInto = guarded(async (into: string, paths: string[]) => {
  if (paths.every((path) => folderOf(path) === into)) return;
  if (await change('move', { paths, into })) announceChange();
});
