import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { CallResult, Chain, Setup, Versions, View, WorkState } from '../server/protocol.js';
import { type Item, type Tree, buildTree, folderOf } from './tree.js';

export type Tab = 'Files' | 'Filters' | 'Space' | 'Layers' | 'Compare';

interface State {
  /** Absent only until the server has first answered. */
  setup: Setup;
  work: WorkState | undefined;
  tree: Tree;
  /** Counts the trees that there have been. */
  revision: number;
  tab: Tab;
  folder: string;
  query: string;
  selection: ReadonlySet<string>;
  /** The row that the keyboard is on. */
  cursor: string | undefined;
  comparison: Partial<Versions> & { changes?: CallResult<'compare'> };
  dialogs: VNode[];
  toast: { text: string; canUndo?: boolean } | undefined;
  pendingCalls: number;
}

const FRESH = {
  tab: 'Files',
  folder: '',
  query: '',
  selection: new Set<string>(),
  cursor: undefined,
  comparison: {},
  toast: undefined,
} as const;

/** All that the page shows. Change it with `update` only. */
export const state = { ...FRESH, revision: 0, dialogs: [], pendingCalls: 0 } as unknown as Readonly<State>;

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

/** Shows the server's view, keeping the user's place as far as it still exists. */
export function showView({ work, listing }: View, isNew = false): void {
  if (isNew) update(FRESH);
  const tree = buildTree(listing);
  let { folder } = state;
  while (!tree.byPath.get(folder)?.children) folder = folderOf(folder);
  const selection = new Set([...state.selection].filter((path) => tree.byPath.has(path)));
  // A comparison with the open work is out of date once that changes.
  const comparison = state.comparison.newer ? state.comparison : { older: state.comparison.older };
  update({ work, tree, folder, selection, comparison, revision: state.revision + 1 });
}

export function select(path: string): void {
  update({ selection: new Set([path]), cursor: path });
}

export function enterFolder(folder: string): void {
  update({ tab: 'Files', folder, query: '', selection: new Set(), cursor: undefined });
}

/** Goes to the folder of a path, and selects it there. */
export function reveal(path: string): void {
  if (!state.tree.byPath.has(path)) return;
  enterFolder(folderOf(path));
  select(path);
}

export const selectedItems = (): Item[] =>
  [...state.selection].flatMap((path) => state.tree.byPath.get(path) ?? []);

export const chainOf = ({ rule }: Item): Chain => state.work!.rules[rule]?.filters ?? state.work!.filters;
