// The calls that change the work. Dialogs make them too, so they lie apart from the actions that open dialogs.
import type { CallName, CallRequest, Envelope, Failure, View } from '../server/protocol.js';
import { pickPath } from './dialogs/picker.js';
import { askAboutUnsaved } from './dialogs/prompts.js';
import { showView } from './following.js';
import { guarded, request } from './requests.js';
import { state, update } from './store.js';
import { folderOf } from './tree.js';
import { baseName } from './wording.js';

/** What the server is working on, so that a double click is one step. */
const underWay = new Set<string>();

/** These bring files to new paths, so importers may have much to do. */
const IMPORTING: readonly CallName[] = ['add', 'move', 'rename'];

/** Makes a call that changes the work. Tells whether it was made. With a `title`, it shows its progress. */
export async function change<Name extends CallName>(
  name: Name,
  body: CallRequest<Name> & Envelope,
  title = IMPORTING.includes(name) && state.work!.imports.length > 0 ? 'Importing' : undefined,
): Promise<boolean> {
  const key = JSON.stringify([name, body]);
  if (underWay.has(key)) return false;
  underWay.add(key);
  const envelope = { seen: state.work?.step, since: state.tree.version };
  const view = await request(name, { ...envelope, ...body }, title).finally(() => underWay.delete(key));
  if (view) await showView(view as View);
  return view !== undefined;
}

/** Says what was just done, with a way back. */
export function announceChange(): void {
  const { undo, step } = state.work!;
  if (undo) update({ toast: { text: undo, undoes: step } });
}

/** Tells whether it was saved. */
export async function saveProject(chooseName: boolean): Promise<boolean> {
  const { projectFile, stem } = state.work!;
  const hint = 'A project keeps your edits and filters, but no password. “jade-vfs pack” builds it too.';
  const start = projectFile ?? `${stem}.json`;
  const path =
    projectFile && !chooseName
      ? projectFile
      : await pickPath({ title: 'Save project', action: 'Save', wants: 'new', start, hint });
  if (!path || !(await change('saveProject', { path }))) return false;
  update({ toast: { text: `Saved ${baseName(state.work!.projectFile!)}` } });
  return true;
}

async function openWith(body: CallRequest<'open'> & Envelope): Promise<void> {
  try {
    const view = await request('open', body, 'Opening');
    if (view) await showView(view);
  } catch (error) {
    if ((error as Failure).code !== 'UNSAVED') throw error;
    const seen = state.work!.step;
    const answer = await askAboutUnsaved((error as Failure).message);
    if (answer === 'discard') await openWith({ ...body, seen, replace: true });
    if (answer === 'save' && (await saveProject(false))) await openWith(body);
  }
}

export const openPath = guarded((path?: string) => openWith({ path }));

export const moveInto = guarded(async (into: string, paths: string[]) => {
  if (paths.every((path) => folderOf(path) === into)) return;
  if (await change('move', { paths, into })) announceChange();
});
