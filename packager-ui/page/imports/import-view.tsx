import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { ImportRule } from '../../../index.js';
import type { CallResult, ImportGroup, Setup } from '../../server/protocol.js';
import { Button } from '../controls/button.js';
import { PathLink } from '../controls/path-link.js';
import { VirtualList } from '../controls/virtual-list.js';
import { Reorder } from '../filters/reorder.js';
import { guarded, request } from '../requests.js';
import { state } from '../store.js';
import { count } from '../wording.js';
import { takes } from './import-details.js';
import { editImport, setImports } from './import-dialog.js';

type Importer = Setup['importers'][number];

const sourcesIn = (groups: ImportGroup[]): number => groups.reduce((sum, { from }) => sum + from.length, 0);

/** What a rule has done, in words. */
function outcomeOf(index: number): string {
  const groups = state.tree.imports.filter(({ rule }) => rule === index);
  const failed = groups.filter(({ failure }) => failure);
  if (failed.length > 0) return `Fails on ${count(sourcesIn(failed), 'file')}, so nothing can be built.`;
  if (groups.length > 0) return `Converts ${count(sourcesIn(groups), 'file')}.`;
  return index === 0 ? 'Converts no file.' : 'Converts no file. A rule above it may take them first.';
}

function RuleCard({ rule, index }: { rule: ImportRule; index: number }): VNode {
  const { label, endings, options } = state.setup.importers.find(({ id }) => id === rule.type)!;
  const subject = [rule.pattern ?? endings.map((ending) => `*${ending}`)].flat().join(', ');
  const chosen = options.filter(({ name, default: usual }) => (rule.options?.[name] ?? usual) !== usual);
  return (
    <li class="card spread" aria-label={subject}>
      <div class="grow">
        <strong class="clip">{subject}</strong>
        <p class="muted">
          {[label, ...chosen.map(({ name, label }) => `${label}: ${rule.options![name]}`)].join(' · ')}
        </p>
        <p>{outcomeOf(index)}</p>
      </div>
      <Button label="Edit" onClick={() => editImport(rule, index)} />
      <Reorder
        list={state.work!.imports}
        index={index}
        name="the rule"
        set={guarded((rules) => setImports(rules))}
      />
    </li>
  );
}

function Offer({ importer, need }: { importer: Importer; need: string | undefined }): VNode {
  const { tree } = state;
  const untaken = useMemo(
    () => tree.files.filter(({ path }) => takes(importer, path) && !tree.importOf.has(path)).length,
    [tree],
  );
  return (
    <li class="card spread" aria-label={importer.label}>
      <div class="grow">
        <strong>{importer.label}</strong>
        <p class="muted">
          {`Takes ${importer.endings.join(', ')}.`}{' '}
          {untaken > 0 && `${count(untaken, 'such file')} ${untaken === 1 ? 'is' : 'are'} not converted.`}
        </p>
        {need && <p>{`${need} Then start the Packager again.`}</p>}
      </div>
      <Button
        label="Add a rule"
        icon="add"
        disabled={!!need}
        onClick={() => editImport({ type: importer.id })}
      />
    </li>
  );
}

function originOf({ from }: ImportGroup, path: string): string {
  if (from.length !== 1) return from.length === 0 ? '' : `from ${count(from.length, 'file')}`;
  return from[0].path === path ? 'converted in place' : `from ${from[0].path}`;
}

function Results(): VNode | null {
  const { imports } = state.tree;
  const rows = useMemo(
    () => imports.flatMap((group) => group.made.map((path) => ({ path, origin: originOf(group, path) }))),
    [imports],
  );
  const sources = sourcesIn(imports.filter(({ failure }) => !failure));
  return rows.length === 0 ? null : (
    <>
      <h2>{`${count(rows.length, 'file')} made from ${count(sources, 'source')}`}</h2>
      <div class="boxed column">
        <VirtualList label="Imported files" role="list" rows={rows}>
          {({ path, origin }, id) => (
            <div id={id} key={id} role="listitem" class="row made">
              <PathLink path={path} />
              <span class="clip muted" title={origin}>
                {origin}
              </span>
            </div>
          )}
        </VirtualList>
      </div>
    </>
  );
}

export function ImportView(): VNode {
  const { imports, readOnly } = state.work!;
  const [needs, setNeeds] = useState<CallResult<'importerNeeds'>>({});
  useEffect(() => void guarded(async () => setNeeds((await request('importerNeeds', {})) ?? {}))(), []);
  return (
    <div class="sheet">
      <fieldset disabled={!!readOnly}>
        <h2>Turn source art into what the game loads</h2>
        <p class="muted">
          What an importer makes goes into the archive in place of the file that it takes. The first rule that
          matches a file wins. Your own files are never changed.
        </p>
        <ol class="stack" aria-label="Import rules">
          {imports.map((rule, index) => (
            <RuleCard rule={rule} index={index} />
          ))}
        </ol>
        <h2>Importers</h2>
        <ul class="stack">
          {state.setup.importers.map((importer) => (
            <Offer importer={importer} need={needs[importer.id]} />
          ))}
        </ul>
        <Results />
      </fieldset>
    </div>
  );
}
