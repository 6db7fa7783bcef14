import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { ModManifest } from '../../../index.js';
import type { LayerInfo, LayerPart, LayerReport } from '../../server/protocol.js';
import { announceChange, change } from '../change-work.js';
import { Button } from '../controls/button.js';
import { EmptyState } from '../controls/empty-state.js';
import { PathLink } from '../controls/path-link.js';
import { VirtualList } from '../controls/virtual-list.js';
import { askText } from '../dialogs/prompts.js';
import { guarded, request } from '../requests.js';
import { state } from '../store.js';
import { count } from '../wording.js';

export const shipLayer = guarded(
  async (name: string, ships: boolean) => (await change('shipLayer', { name, ships })) && announceChange(),
);

function unlock(name: string): void {
  const question = { title: 'Password needed', action: 'Unlock', value: '', isPassword: true };
  void askText({ ...question, message: `“${name}” is encrypted.` }, async (secret) => {
    await change('unlockMod', { name, secret });
  });
}

/** The layer that wins a file, then those that it hides. Where the winner does not ship, it tells which does. */
export function LayerParts({ parts }: { parts: LayerPart[] }): VNode {
  const shipped = parts.find(({ ships }) => ships);
  const roleOf = (part: LayerPart, rank: number): string => {
    if (rank === 0)
      return `${part.deleted ? 'deletes it' : 'wins'}${part.ships ? '' : ', but does not ship'}`;
    return part.deleted ? 'deletes it' : part === shipped ? 'ships' : 'is hidden';
  };
  const toneOf = (part: LayerPart, rank: number): string =>
    part === shipped && !part.deleted ? 'chip-good' : rank === 0 || part === shipped ? 'chip-warning' : '';
  return (
    <span class="parts">
      {parts.map((part, rank) => (
        <span class={`chip ${toneOf(part, rank)}`}>{`${part.layer} ${roleOf(part, rank)}`}</span>
      ))}
    </span>
  );
}

function DefinedPaths({ paths }: { paths: Record<string, string> }): VNode {
  return (
    <ul class="wrap" aria-label="Defined paths">
      {Object.entries(paths).map(([name, folder]) => (
        <li class="chip">{`${name}: → ${folder || '/'}`}</li>
      ))}
    </ul>
  );
}

function Manifest({ manifest }: { manifest: ModManifest }): VNode {
  const { id, version, title, dependencies, optionalDependencies, conflicts } = manifest;
  const relations = { Needs: dependencies, 'Can use': optionalDependencies, 'Conflicts with': conflicts };
  return (
    <>
      <p>{[title, `${id} ${version ?? ''}`].filter(Boolean).join(' · ')}</p>
      <ul class="wrap" aria-label="Other mods">
        {Object.entries(relations).map(([relation, ranges]) =>
          Object.entries(ranges).map(([other, range]) => (
            <li class="chip">{`${relation} ${other} ${range === '*' ? '' : range}`}</li>
          )),
        )}
      </ul>
    </>
  );
}

function LayerCard({ layer }: { layer: LayerInfo }): VNode {
  const { name, wins, hidden, manifest, whyLeftOut, whyNotShipped } = layer;
  const facts = [
    layer.kind,
    layer.writable && 'writable',
    !layer.isGroup && !whyLeftOut && `wins ${count(wins, 'file')}`,
    hidden > 0 && `${hidden} hidden`,
  ];
  return (
    <li class="card" aria-label={name} style={{ marginLeft: `${layer.depth * 16}px` }}>
      <div class="spread">
        <strong class="clip grow" title={name}>
          {name}
        </strong>
        {layer.depth === 0 && (
          <label class="check">
            <input
              type="checkbox"
              aria-label={`Ship ${name}`}
              checked={!whyNotShipped}
              onChange={() => shipLayer(name, !!whyNotShipped)}
            />
            Ship
          </label>
        )}
      </div>
      <p class="muted">{facts.filter(Boolean).join(' · ')}</p>
      {whyNotShipped && <p>{`Not in the archive: ${whyNotShipped}.`}</p>}
      {manifest && <Manifest manifest={manifest} />}
      {whyLeftOut && <p class="error">{`Left out. ${whyLeftOut}`}</p>}
      {layer.isLocked && <Button label="Unlock…" icon="lock" onClick={() => unlock(name)} />}
      <DefinedPaths paths={layer.definedPaths} />
    </li>
  );
}

export function LayersView(): VNode | null {
  const { tree } = state;
  const [report, setReport] = useState<LayerReport>();
  useEffect(() => void guarded(async () => setReport(await request('layers', {})))(), [tree, state.work]);
  if (!report) return null;
  const { layers, definedPaths, conflicts } = report;
  return (
    <div class="panes">
      <aside class="side layers" aria-label="Layer order" tabIndex={0}>
        <h2>Layers</h2>
        <p class="muted">
          The highest layer that has a file wins. Mods, saves and development servers ship only if you tick
          them.
        </p>
        <ol class="stack">
          {layers.map((layer) => (
            <LayerCard layer={layer} />
          ))}
        </ol>
        {Object.keys(definedPaths).length > 0 && <h2>Defined for all layers</h2>}
        <DefinedPaths paths={definedPaths} />
      </aside>
      <section class="column">
        <div class="toolbar">
          <h2>{count(conflicts.length, 'conflict')}</h2>
          <span class="muted">Files that more than one layer has or deletes</span>
        </div>
        {conflicts.length === 0 ? (
          <EmptyState icon="check" title="No layer hides another’s files" />
        ) : (
          <VirtualList label="Conflicts" role="list" rows={conflicts}>
            {({ path, parts }, id) => (
              <div id={id} key={id} role="listitem" class="row conflict">
                <PathLink path={path} />
                <LayerParts parts={parts} />
              </div>
            )}
          </VirtualList>
        )}
      </section>
    </div>
  );
}
