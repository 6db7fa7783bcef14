import type { VNode } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import { move, remove, rename } from '../actions.js';
import { Thumbnail } from '../art/thumbnail.js';
import { Icon } from '../controls/icon.js';
import { selectionAfter } from '../controls/selection.js';
import { VirtualList } from '../controls/virtual-list.js';
import { dropTarget, startDrag } from '../dropping.js';
import { ImportChip } from '../imports/import-details.js';
import { enterFolder, reveal, select, state, update } from '../store.js';
import { type Item, folderOf, sortKeyOf } from '../tree.js';
import { formatSize } from '../../format-size.js';
import { chainText, percent } from '../wording.js';
import { showSelectionMenu } from './commands.js';

const MENU_INDENT = 32;

interface Column {
  label: string;
  isNumber?: boolean;
  key(item: Item): string | number;
  text?(item: Item): string;
}

function columnsOf(): Column[] {
  const { work, setup } = state;
  const chains = [work!.filters, ...work!.rules.map(({ filters }) => filters)].map((chain) =>
    chainText(chain, setup),
  );
  const ratio = ({ size, storedSize }: Item): number =>
    storedSize === undefined || !size ? -1 : storedSize / size;
  return [
    { label: 'Name', key: sortKeyOf },
    { label: 'Size', isNumber: true, key: ({ size }) => size, text: ({ size }) => formatSize(size) },
    {
      label: 'Stored',
      isNumber: true,
      key: ({ storedSize }) => storedSize ?? -1,
      text: ({ storedSize }) => (storedSize === undefined ? '–' : formatSize(storedSize)),
    },
    {
      label: 'Ratio',
      isNumber: true,
      key: ratio,
      text: (item) => (ratio(item) < 0 ? '–' : percent(ratio(item), 1)),
    },
    {
      label: 'Filters',
      key: (item) => (item.children || item.isSource ? '' : (item.method ?? chains[item.rule + 1])),
    },
    ...(work!.hasLayers ? [{ label: 'Layer', key: ({ origin }: Item) => origin }] : []),
  ];
}

/** Folders first. */
function sorted(items: Item[], { key }: Column, direction: number): Item[] {
  return items
    .map((item) => ({ item, rank: item.children ? 0 : 1, value: key(item) }))
    .sort((a, b) => a.rank - b.rank || direction * (a.value < b.value ? -1 : a.value > b.value ? 1 : 0))
    .map(({ item }) => item);
}

/** The index of the keyboard's row. When that is deleted, the keyboard stays in its place. */
function useCursor(rows: Item[]): number {
  const last = useRef(-1);
  const found = useMemo(() => rows.findIndex(({ path }) => path === state.cursor), [rows, state.cursor]);
  last.current = found >= 0 || state.cursor === undefined ? found : Math.min(last.current, rows.length - 1);
  return last.current;
}

export function FileTable({ items }: { items: Item[] }): VNode {
  const { selection, query, folder, work, showsThumbnails } = state;
  const [sort, setSort] = useState({ column: 0, direction: 1 });
  const columns = useMemo(columnsOf, [work]);
  const rows = useMemo(
    () => sorted(items, columns[sort.column] ?? columns[0], sort.direction),
    [items, sort, state.tree],
  );
  const cursor = useCursor(rows);
  const layout = `row table-row ${work!.hasLayers ? 'with-layer' : ''}`;

  const choose = (index: number, event: MouseEvent | KeyboardEvent): void =>
    update({ selection: selectionAfter(event, rows, index, state.selection), cursor: rows[index].path });
  const include = ({ path }: Item): unknown => state.selection.has(path) || select(path);
  const activate = ({ path, children }: Item): void => (children ? enterFolder(path) : reveal(path));
  const showMenuAtCursor = (): void => {
    include(rows[cursor]);
    const { left, bottom } = (
      document.querySelector('main .row.cursor') ?? document.activeElement!
    ).getBoundingClientRect();
    showSelectionMenu({ x: left + MENU_INDENT, y: bottom });
  };
  const canEdit = selection.size > 0 && !work!.readOnly;
  const keys = {
    Enter: cursor >= 0 && (() => activate(rows[cursor])),
    Backspace: () => reveal(folder),
    Escape: () => update({ selection: new Set() }),
    Delete: canEdit && (() => remove()),
    'Ctrl+Backspace': canEdit && (() => remove()),
    F2: canEdit && selection.size === 1 && (() => rename()),
    F6: canEdit && (() => move()),
    ContextMenu: cursor >= 0 && showMenuAtCursor,
    F10: cursor >= 0 && (({ shiftKey }: KeyboardEvent) => shiftKey && showMenuAtCursor()),
    'Ctrl+a': () => update({ selection: new Set(rows.map(({ path }) => path)) }),
    'Ctrl+ ': cursor >= 0 && ((event: KeyboardEvent) => choose(cursor, event)),
  };

  const header = (
    <div role="row" class={`${layout} header`}>
      {columns.map(({ label, isNumber }, column) => {
        const isSorted = column === sort.column;
        const direction = isSorted ? -sort.direction : isNumber ? -1 : 1;
        const order = sort.direction > 0 ? 'ascending' : 'descending';
        return (
          <span role="columnheader" class={isNumber ? 'number' : ''} aria-sort={isSorted ? order : undefined}>
            <button type="button" onClick={() => setSort({ column, direction })}>
              {label}
              {isSorted && <Icon name={sort.direction > 0 ? 'up' : 'down'} />}
            </button>
          </span>
        );
      })}
    </div>
  );

  return (
    <VirtualList
      label="Files"
      role="grid"
      rows={rows}
      subject={`${folder}\n${query}`}
      header={showsThumbnails ? undefined : header}
      asTiles={showsThumbnails}
      cursor={cursor}
      multiple
      onCursor={choose}
      nameOf={({ name }) => name}
      keys={keys}
    >
      {(item, id, index) => (
        <div
          id={id}
          key={item.path}
          role="row"
          class={`${showsThumbnails ? 'row thumbnail' : layout} ${index === cursor ? 'cursor' : ''}`}
          aria-rowindex={index + (showsThumbnails ? 1 : 2)}
          aria-selected={selection.has(item.path)}
          draggable={!work!.readOnly}
          onClick={(event) => choose(index, event)}
          onDblClick={() => activate(item)}
          onContextMenu={(event) => [event.preventDefault(), include(item), showSelectionMenu(event)]}
          onDragStart={(event) => [include(item), startDrag(event)]}
          {...(item.children && dropTarget(item.path))}
        >
          <span role="gridcell" class="name" title={item.path}>
            {showsThumbnails ? (
              <Thumbnail key={item.version} item={item} />
            ) : (
              <Icon name={item.children ? 'folder' : item.kind} />
            )}
            <bdi class={item.isSource ? 'clip muted' : 'clip'}>{item.name}</bdi>
            {!showsThumbnails && <ImportChip item={item} />}
            {query && !showsThumbnails && <bdi class="clip muted where">{folderOf(item.path)}</bdi>}
          </span>
          {!showsThumbnails &&
            columns.slice(1).map(({ isNumber, key, text = key }) => (
              <span
                role="gridcell"
                class={`clip muted ${isNumber ? 'number' : ''}`}
                title={String(text(item))}
              >
                {text(item)}
              </span>
            ))}
        </div>
      )}
    </VirtualList>
  );
}
