import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { LayerPart } from '../../server/protocol.js';
import { call } from '../api.js';
import { EmptyState } from '../controls/empty-state.js';
import { ImportDetails } from '../imports/import-details.js';
import { chainOf, selectedItems, state } from '../store.js';
import { type Item, folderOf, trailOf } from '../tree.js';
import { LayerParts } from '../views/layers-view.js';
import { formatSize } from '../../format-size.js';
import { chainText, count, percent } from '../wording.js';
import { Preview } from './preview.js';

function Facts({ facts }: { facts: Record<string, string> }): VNode {
  return (
    <dl class="facts">
      {Object.entries(facts).map(([label, value]) => [<dt>{label}</dt>, <dd>{value}</dd>])}
    </dl>
  );
}

function sizesOf(all: Item[]): Record<string, string> {
  const items = all.filter(({ isSource }) => !isSource);
  const size = items.reduce((sum, item) => sum + item.size, 0);
  const stored = items.reduce((sum, item) => sum + (item.storedSize ?? NaN), 0);
  return {
    Size: formatSize(size),
    Stored: isNaN(stored) ? 'Known after a build' : `${formatSize(stored)} (${percent(stored, size)})`,
  };
}

function FileInspector({ file }: { file: Item }): VNode {
  const [parts, setParts] = useState<LayerPart[]>([]);
  useEffect(() => {
    if (state.work!.hasLayers) call('layersOf', { path: file.path }).then(setParts, () => {});
  }, [state.work!.layersVersion, state.work!.step]);
  const facts = {
    Folder: folderOf(file.path) || 'All files',
    ...sizesOf([file]),
    ...(file.storedSize !== file.ownStoredSize && { Stored: 'Shared with an equal file' }),
    Filters: file.method ?? chainText(chainOf(file), state.setup),
    From: file.origin.replace(/^dropped-\w{6}$/, 'Dropped files'),
  };
  return (
    <>
      <h2>{file.name}</h2>
      <Preview file={file} />
      <Facts facts={file.isSource ? { Folder: facts.Folder, Size: formatSize(file.size) } : facts} />
      <ImportDetails file={file} />
      {parts.length > 0 && <LayerParts parts={parts} />}
    </>
  );
}

function Totals(): VNode {
  const { selection, tree, folder } = state;
  const items = useMemo(() => {
    // A search can select both a folder and what lies in it.
    const outermost = selectedItems().filter(
      ({ path }) => !trailOf(folderOf(path)).some((up) => selection.has(up)),
    );
    return outermost.length > 0 ? outermost : [tree.byPath.get(folder)!];
  }, [selection, tree, folder]);
  const files = items.reduce((sum, item) => sum + item.files, 0);
  return (
    <>
      <h2>
        {selection.size > 1 ? `${count(selection.size, 'item')} selected` : items[0].name || 'All files'}
      </h2>
      <div class="preview">
        <EmptyState icon="image" title="Select a file to preview it" />
      </div>
      <Facts facts={{ Holds: count(files, 'file'), ...sizesOf(items) }} />
    </>
  );
}

/** The selected file with its preview, or else the totals of the selection or the folder. */
export function Inspector(): VNode {
  const [item] = state.selection.size === 1 ? selectedItems() : [];
  return (
    <aside class="inspector" aria-label="Details">
      {item && !item.children ? (
        <FileInspector key={`${item.version} ${item.path}`} file={item} />
      ) : (
        <Totals />
      )}
    </aside>
  );
}
