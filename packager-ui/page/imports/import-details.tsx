// How a file of the Files view stands to the importers.
import type { VNode } from 'preact';
import { globOf } from '../../glob-of.js';
import type { Setup } from '../../server/protocol.js';
import { Button } from '../controls/button.js';
import { PathLink } from '../controls/path-link.js';
import { state } from '../store.js';
import { type Item, nameOf } from '../tree.js';
import { count } from '../wording.js';
import { editImport } from './import-dialog.js';

const MOST_LINKS = 8;

export const takes = ({ endings }: Setup['importers'][number], path: string): boolean =>
  endings.some((ending) => path.toLowerCase().endsWith(ending.toLowerCase()));

export function ImportChip({ item }: { item: Item }): VNode | null {
  const group = state.tree.importOf.get(item.path);
  if (!group) return null;
  if (group.failure) return <span class="chip chip-bad">import fails</span>;
  return item.isSource ? <span class="chip">source</span> : <span class="chip chip-good">imported</span>;
}

function Links({ label, paths }: { label: string; paths: string[] }): VNode | null {
  return paths.length === 0 ? null : (
    <ul class="links" aria-label={label}>
      <li class="muted">{label}</li>
      {paths.slice(0, MOST_LINKS).map((path) => (
        <li class="spread">
          <PathLink path={path} label={nameOf(path)} />
        </li>
      ))}
      {paths.length > MOST_LINKS && (
        <li class="muted">{`and ${count(paths.length - MOST_LINKS, 'other')}`}</li>
      )}
    </ul>
  );
}

/** What a file makes or is made from. For one that no rule takes, the importers that could. */
export function ImportDetails({ file: { path, isSource } }: { file: Item }): VNode | null {
  const { imports, readOnly } = state.work!;
  const group = state.tree.importOf.get(path);
  if (readOnly) return null;
  if (!group) {
    const offers = state.setup.importers.filter((importer) => takes(importer, path));
    return (
      <>
        {offers.map(({ id, label }) => (
          <Button
            label={`Import ${label}…`}
            onClick={() => editImport({ type: id, pattern: globOf(path) })}
          />
        ))}
      </>
    );
  }
  const sources = group.from.map((source) => source.path).filter((source) => source !== path);
  return (
    <>
      {isSource && <Links label="The archive has in its place" paths={group.made} />}
      {group.made.includes(path) && <Links label="Made from" paths={sources} />}
      <Button label="Edit the import rule…" onClick={() => editImport(imports[group.rule], group.rule)} />
    </>
  );
}
