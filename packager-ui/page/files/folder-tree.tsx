import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { Icon } from '../controls/icon.js';
import { VirtualList } from '../controls/virtual-list.js';
import { dropTarget } from '../dropping.js';
import { state } from '../store.js';
import { type Item, byName, folderOf, trailOf } from '../tree.js';

interface Row {
  item: Item;
  depth: number;
  hasFolders: boolean;
}

function rowsFrom(item: Item, expanded: ReadonlySet<string>, depth = 0): Row[] {
  const folders = item.children!.filter((child) => child.children);
  const below = expanded.has(item.path) ? folders.sort(byName) : [];
  return [
    { item, depth, hasFolders: folders.length > 0 },
    ...below.flatMap((child) => rowsFrom(child, expanded, depth + 1)),
  ];
}

/** The folders that hold just one folder, down to the first that offers a choice. */
function wrappersFrom({ path, children = [] }: Item): string[] {
  return [path, ...(children.length === 1 ? wrappersFrom(children[0]) : [])];
}

export function FolderTree({
  label,
  folder,
  choose,
  accept,
}: {
  label: string;
  folder: string;
  choose(folder: string): void;
  /** What Enter does. */
  accept?(): void;
}): VNode {
  const { root } = state.tree;
  const [expanded, setExpanded] = useState<ReadonlySet<string>>(() => new Set(wrappersFrom(root)));
  useLayoutEffect(
    () => setExpanded((before) => new Set([...before, '', ...trailOf(folderOf(folder))])),
    [folder],
  );
  const rows = useMemo(() => rowsFrom(root, expanded), [state.tree, expanded]);
  useLayoutEffect(() => {
    const name = document.querySelector(`[role=tree][aria-label="${label}"] [aria-selected=true] .clip`);
    name?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [folder, rows]);
  const cursor = rows.findIndex(({ item }) => item.path === folder);

  const expand = (path: string, isOpen = !expanded.has(path)): void =>
    setExpanded(new Set([...expanded, path].filter((other) => isOpen || other !== path)));
  const isOpen = expanded.has(folder) && rows[cursor]?.hasFolders;
  const keys = {
    Enter: accept,
    ArrowRight: () => (isOpen ? choose(rows[cursor + 1].item.path) : expand(folder, true)),
    ArrowLeft: () => (isOpen ? expand(folder, false) : choose(folderOf(folder))),
  };

  return (
    <VirtualList
      label={label}
      role="tree"
      rows={rows}
      cursor={cursor}
      onCursor={(index) => choose(rows[index].item.path)}
      nameOf={({ item }) => item.name}
      keys={keys}
    >
      {({ item: { path, name }, depth, hasFolders }, id) => (
        <div
          id={id}
          key={path}
          role="treeitem"
          class="row"
          title={name}
          style={{ paddingLeft: `${4 + depth * 14}px` }}
          aria-level={depth + 1}
          aria-selected={path === folder}
          aria-expanded={hasFolders ? expanded.has(path) : undefined}
          onClick={() => [choose(path), expand(path, true)]}
          {...dropTarget(path)}
        >
          <span class="twisty" onClick={(event) => [event.stopPropagation(), expand(path)]}>
            {hasFolders && <Icon name={expanded.has(path) ? 'down' : 'right'} />}
          </span>
          <Icon name={path ? 'folder' : 'archive'} />
          <span class="clip">{name || 'All files'}</span>
        </div>
      )}
    </VirtualList>
  );
}
