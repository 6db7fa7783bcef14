import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Breadcrumbs } from '../controls/breadcrumbs.js';
import { EmptyState } from '../controls/empty-state.js';
import { KIND_LABELS } from '../file-kinds.js';
import { enterFolder, reveal, state, update } from '../store.js';
import type { Item } from '../tree.js';
import { formatSize } from '../../format-size.js';
import { CaseTwins, Duplicates } from './lookalikes.js';
import { Treemap } from './treemap.js';

const bySize = ({ size }: Item): number => size;
const byStoredSize = ({ storedSize }: Item): number => storedSize ?? 0;

const zoomTo = (folder: string): void => update({ folder, selection: new Set() });

function open({ path, children }: Item): void {
  if (!children) reveal(path);
  else if (path === state.folder) enterFolder(path);
  else zoomTo(path);
}

export function SpaceView(): VNode {
  const folder = state.tree.byPath.get(state.folder)!;
  const [wantsStored, setWantsStored] = useState(false);
  const isStored = folder.storedSize !== undefined;
  const measure = wantsStored && isStored ? byStoredSize : bySize;
  return (
    <div class="panes">
      <section class="column">
        <div class="toolbar">
          <Breadcrumbs folder={folder.path} go={zoomTo} />
          <span class="muted grow">{formatSize(measure(folder))}</span>
          <label class="check" title={isStored ? undefined : 'Known after a build'}>
            <input
              type="checkbox"
              checked={measure === byStoredSize}
              disabled={!isStored}
              onChange={() => setWantsStored(!wantsStored)}
            />
            Show stored sizes
          </label>
        </div>
        {folder.size > 0 ? (
          <Treemap folder={folder} measure={measure} open={open} />
        ) : (
          <EmptyState icon="folder" title="Nothing here takes any room">
            <p>Add files, and this map shows where the bytes go.</p>
          </EmptyState>
        )}
        <div class="legend">
          {Object.entries(KIND_LABELS).map(([kind, label]) => (
            <span>
              <i class={`kind-${kind}`} />
              {label}
            </span>
          ))}
          <span class="muted">Click a folder to zoom in, or a file to find it.</span>
        </div>
      </section>
      <aside class="inspector flush" aria-label="Findings">
        <CaseTwins />
        <Duplicates />
      </aside>
    </div>
  );
}
