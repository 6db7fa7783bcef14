import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { formatSize } from '../../format-size.js';
import type { LiveRead, LiveRun } from '../../server/live-protocol.js';
import { EmptyState } from '../controls/empty-state.js';
import { PathLink } from '../controls/path-link.js';
import { VirtualList } from '../controls/virtual-list.js';
import { count, duration } from '../wording.js';
import { spanOf } from './timeline.js';

interface ListProps<Row> {
  label: string;
  rows: Row[];
  /** What is said when there are none. */
  none: string;
  children(row: Row): ComponentChildren;
}

export function List<Row>({ label, rows, none, children }: ListProps<Row>): VNode {
  if (rows.length === 0) return <EmptyState icon="check" title={none} />;
  return (
    <VirtualList label={label} role="list" rows={rows}>
      {(row, id) => (
        <div id={id} key={id} role="listitem" class="row live-row">
          {children(row)}
        </div>
      )}
    </VirtualList>
  );
}

/** Each read has a bar at its place among `all`. */
export function Reads({ label, rows, all }: { label: string; rows: LiveRead[]; all: LiveRead[] }): VNode {
  const { start, length } = useMemo(() => spanOf(all), [all]);
  const share = (time: number): string => `${(100 * Math.max(0, time)) / length}%`;
  return (
    <List label={label} rows={rows} none="The game has read nothing yet">
      {([path, layer, bytes, began, took]) => (
        <>
          <PathLink path={path} />
          <span class="clip muted layer" title={layer}>
            {layer}
          </span>
          <span class="number muted">{formatSize(bytes)}</span>
          <span class="number muted">{duration(took)}</span>
          <span class="bar" title={`It began at ${duration(began)}.`}>
            <i style={{ left: share(began - start), width: share(took) }} />
          </span>
        </>
      )}
    </List>
  );
}

export function Missing({ run }: { run: LiveRun }): VNode {
  return (
    <List label="Missing files" rows={run.missing} none="The game has found every file that it tried to read">
      {({ path, times, nearest }) => (
        <>
          <PathLink path={path} />
          <span class="clip grow muted" title={nearest}>
            {nearest && `Did you mean ${nearest}?`}
          </span>
          <span class="number muted">{count(times, 'time')}</span>
        </>
      )}
    </List>
  );
}

export function HeldAssets({ run }: { run: LiveRun }): VNode {
  return (
    <List label="Assets" rows={run.assets} none="The game holds nothing through the engine’s Assets">
      {({ path, holders, dependents }) => (
        <>
          <PathLink path={path} />
          <span class="muted">
            {[holders > 0 && count(holders, 'handle'), dependents > 0 && count(dependents, 'other asset')]
              .filter(Boolean)
              .join(' and ')}
          </span>
        </>
      )}
    </List>
  );
}
