import type { VNode } from 'preact';
import { useLayoutEffect, useMemo } from 'preact/hooks';
import { addFiles, focusFiles, makeFolder, refresh } from '../actions.js';
import { Breadcrumbs } from '../controls/breadcrumbs.js';
import { Button } from '../controls/button.js';
import { EmptyState } from '../controls/empty-state.js';
import { Icon } from '../controls/icon.js';
import { enterFolder, state, update } from '../store.js';
import { type Item, search } from '../tree.js';
import { count } from '../wording.js';
import { selectionCommands } from './commands.js';
import { FileTable } from './file-table.js';
import { FolderTree } from './folder-tree.js';
import { Inspector } from './inspector.js';

function NothingHere(): VNode {
  const { query, folder, work } = state;
  if (query) {
    return (
      <EmptyState icon="search" title={`Nothing matches “${query}”`}>
        <p>Search looks at the names and folders of all files.</p>
        <Button label="Clear the search" onClick={() => update({ query: '' })} />
      </EmptyState>
    );
  }
  return (
    <EmptyState icon="folder" title={folder ? 'This folder is empty' : 'There are no files yet'}>
      {!work!.readOnly && <p>Drop files and folders here, or choose them on your disk.</p>}
      {!work!.readOnly && <Button label="Choose files…" icon="add" look="primary" onClick={addFiles} />}
    </EmptyState>
  );
}

function goToResults(event: KeyboardEvent): void {
  if (event.key !== 'ArrowDown' && event.key !== 'Enter') return;
  event.preventDefault();
  focusFiles();
  document.activeElement!.dispatchEvent(new KeyboardEvent('keydown', { key: 'Home' }));
}

/** A command acts on the selection, so that holds nothing that is out of the list, as a renamed search result is. */
function keepSelectionIn(items: Item[]): void {
  if (state.selection.size === 0) return;
  const listed = new Set(items.map(({ path }) => path));
  const kept = [...state.selection].filter((path) => listed.has(path));
  if (kept.length < state.selection.size) update({ selection: new Set(kept) });
}

export function FilesView(): VNode {
  const { tree, folder, query, work, showsThumbnails } = state;
  const items = useMemo(
    () => (query ? search(tree, query) : tree.byPath.get(folder)!.children!),
    [tree, folder, query],
  );
  useLayoutEffect(() => keepSelectionIn(items), [items, items.length, state.selection]);
  const disabled = !!work!.readOnly;
  return (
    <div class="column">
      <div class="toolbar" role="toolbar" aria-label="File commands">
        <Button
          label="Add"
          icon="add"
          hint="Add files and folders from your disk"
          disabled={disabled}
          onClick={addFiles}
        />
        <Button label="New folder" icon="newFolder" look="quiet" disabled={disabled} onClick={makeFolder} />
        <span class="divider" />
        {selectionCommands().map((command) => (
          <Button {...command} look="quiet" />
        ))}
        <span class="grow" />
        <label class="search">
          <Icon name="search" />
          <input
            id="search"
            type="search"
            aria-label="Search all files"
            placeholder="Search all files"
            autocomplete="off"
            value={query}
            onKeyDown={goToResults}
            onInput={(event) =>
              update({ query: event.currentTarget.value, selection: new Set(), cursor: undefined })
            }
          />
        </label>
      </div>
      <div class="panes">
        <aside class="side column" aria-label="Folder tree">
          <FolderTree label="Folders" folder={folder} choose={enterFolder} />
        </aside>
        <section class="column">
          <div class="toolbar slim">
            {query ? <strong>Search results</strong> : <Breadcrumbs folder={folder} go={enterFolder} />}
            <span class="grow" />
            <span class="muted number">{count(items.length, 'item')}</span>
            <Button
              label={showsThumbnails ? 'Show a list' : 'Show thumbnails'}
              icon={showsThumbnails ? 'rows' : 'thumbnails'}
              look="icon"
              onClick={() => update({ showsThumbnails: !showsThumbnails })}
            />
            <Button label="Read the files from disk again" icon="refresh" look="icon" onClick={refresh} />
          </div>
          <div class={items.length > 0 ? 'column' : 'column header-only'}>
            <FileTable items={items} />
          </div>
          {items.length === 0 && <NothingHere />}
        </section>
        <Inspector />
      </div>
    </div>
  );
}
