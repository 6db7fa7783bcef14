import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { CallResult, Chain, Setup, Versions, WorkState } from '../server/protocol.js';
import { type Item, type Tree, emptyTree, folderOf } from './tree.js';

export type Tab = 'Files' | 'Import' | 'Filters' | 'Space' | 'Layers' | 'Compare' | 'Live';

interface State {
  /** Absent only until the server has first answered. */
  setup: Setup;
  work: WorkState | undefined;
  tree: Tree;
  /** Whether the server no longer answers. */
  isCutOff: boolean;
  tab: Tab;
  folder: string;
  query: string;
  showsThumbnails: boolean;
  selection: ReadonlySet<string>;
  /** The row that the keyboard is on. */
  cursor: string | undefined;
  comparison: Partial<Versions> & { changes?: CallResult<'compare'> };
  dialogs: VNode[];
  /** `undoes` is the step that the toast offers to take back. */
  toast: { text: string; undoes?: number } | undefined;
  pendingCalls: number;
}

/** Where the user is in something that has just been opened. */
export const FRESH = {
  tab: 'Files',
  folder: '',
  query: '',
  selection: new Set<string>(),
  cursor: undefined,
  comparison: {},
  toast: undefined,
} as const;

/** All that the page shows. Change it with `update` only. */
export const state = {
  ...FRESH,
  tree: emptyTree(),
  dialogs: [],
  pendingCalls: 0,
} as unknown as Readonly<State>;

let redraw = (): void => {};

export function update(changes: Partial<State>): void {
  Object.assign(state, changes);
  redraw();
}

/** For the top component, which redraws all the others. */
export function useStore(): void {
  const [, setTurn] = useState(0);
  useLayoutEffect(() => void (redraw = () => setTurn((turn) => turn + 1)), []);
}

export function select(path: string): void {
  update({ selection: new Set([path]), cursor: path });
}

export function enterFolder(folder: string): void {
  update({ tab: 'Files', folder, query: '', selection: new Set(), cursor: undefined });
}

/** Goes to the folder of a path, and selects it there. */
export function reveal(path: string): void {
  if (path === '' || !state.tree.byPath.has(path)) return;
  enterFolder(folderOf(path));
  select(path);
}

export const selectedItems = (): Item[] =>
  [...state.selection].flatMap((path) => state.tree.byPath.get(path) ?? []);

/** The selection without the sources of importers, which the archive will not have. */
export const selectedInArchive = (): Item[] => selectedItems().filter(({ isSource }) => !isSource);

export const chainOf = ({ rule }: Item): Chain => state.work!.rules[rule]?.filters ?? state.work!.filters;
