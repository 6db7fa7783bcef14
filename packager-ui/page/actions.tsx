// What the buttons, menus and keys do.
import { SerialQueue } from '../../lib/tasks/serial-queue.js';
import { call } from './api.js';
import { announceChange, change, moveInto, openPath, saveProject } from './change-work.js';
import { BuildDialog } from './dialogs/build-dialog.js';
import { ask } from './dialogs/dialog.js';
import { MoveDialog } from './dialogs/move-dialog.js';
import { pickPath, pickPaths } from './dialogs/picker.js';
import { askText } from './dialogs/prompts.js';
import { showExtraction } from './dialogs/summaries.js';
import { ChainDialog } from './filters/chain-dialog.js';
import { follow, showView } from './following.js';
import { restorePlace } from './remembering.js';
import { guarded, request } from './requests.js';
import { chainOf, select, selectedInArchive, state, update } from './store.js';
import { folderOf, inFolder, nameOf } from './tree.js';
import { compare } from './views/compare-view.js';

/** For when the control that had the focus has gone, or has nothing left to act on. */
export const focusFiles = (): void => document.querySelector<HTMLElement>('main [role=grid]')?.focus();

export const start = guarded(async () => {
  const [setup, view] = await Promise.all([call('setup', {}), call('view', {})]);
  if (view) restorePlace(view.work);
  if (view) await showView(view);
  update({ setup });
  void follow();
  if (state.tab === 'Compare') await compare(state.comparison);
  if (setup.locked) await openPath(setup.locked);
});

export async function open(): Promise<void> {
  const hint = 'Choose a folder, an archive, a configuration (.xml) or a project (.json).';
  const path = await pickPath({ title: 'Open', action: 'Open', wants: 'any', hint });
  if (path) await openPath(path);
}

export const addFiles = guarded(async () => {
  const picked = await pickPaths({ title: 'Add files and folders', action: 'Add', wants: 'many' });
  if (picked && (await change('add', { ...picked, into: state.folder }))) announceChange();
});

export function makeFolder(): void {
  void askText({ title: 'New folder', action: 'Create', value: '' }, async (name) => {
    if (!(await change('makeFolder', { into: state.folder, name }))) return;
    update({ query: '' });
    select(inFolder(state.folder, name.trim()));
  });
}

export function rename(path = [...state.selection][0]): void {
  void askText({ title: 'Rename', action: 'Rename', value: nameOf(path) }, async (name) => {
    if (name.trim() === nameOf(path) || !(await change('rename', { path, name }))) return;
    announceChange();
    select(inFolder(folderOf(path), name.trim()));
  });
}

export async function move(): Promise<void> {
  const paths = [...state.selection];
  const into = await ask<string>((close) => <MoveDialog close={close} />);
  if (into !== undefined) await moveInto(into, paths);
  focusFiles();
}

export const remove = guarded(async () => {
  if (await change('remove', { paths: [...state.selection] })) announceChange();
});

export function setFilters(): void {
  const items = selectedInArchive();
  const own = state.work!.rules.find(({ paths }) => paths?.includes(items[0].path));
  const subject = items.length === 1 ? `“${items[0].name}”` : `${items.length} items`;
  void ask((close) => (
    <ChainDialog
      title={`Filters for ${subject}`}
      filters={own?.filters ?? chainOf(items[0])}
      apply={({ filters }) => change('setChain', { paths: items.map(({ path }) => path), filters })}
      close={close}
    />
  ));
}

const travels = new SerialQueue();

/** Each waits for the one before, since it must name the step that it has seen. */
export function travel(direction: 'undo' | 'redo'): Promise<void> {
  const go = guarded(async () => {
    const label = state.work?.[direction];
    if (!label || !(await change(direction, {}))) return;
    update({ toast: { text: `${direction === 'undo' ? 'Undone' : 'Redone'}: ${label}` } });
  });
  return travels.run(go);
}

export const refresh = guarded(() => change('refresh', {}));

export const forgetMissing = guarded(async () => (await change('forgetMissing', {})) && announceChange());

export const save = guarded(saveProject);

export function build(): void {
  void ask((close) => <BuildDialog close={close} />);
}

export const extract = guarded(async (paths?: string[]) => {
  const to = await pickPath({
    title: paths ? 'Extract the selection' : 'Extract everything',
    action: 'Extract',
    wants: 'new folder',
    start: `${state.work!.stem}-extracted`,
  });
  const result = to && (await request('extract', { to, paths }, 'Extracting'));
  if (result) showExtraction(to, result);
});
