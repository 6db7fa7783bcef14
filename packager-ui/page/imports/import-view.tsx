import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { ImportRule } from '../../../index.js';
import type { CallResult, Setup } from '../../server/protocol.js';
import { change } from '../change-work.js';
import { Button } from '../controls/button.js';
import { VirtualList } from '../controls/virtual-list.js';
import { Reorder } from '../filters/reorder.js';
import { guarded, request } from '../requests.js';
import { reveal, state } from '../store.js';
import { count } from '../wording.js';
import { editImport } from './import-dialog.js';

type Importer = Setup['importers'][number];

const setImports = guarded((imports: readonly ImportRule[]) => change('configure', { imports }));

export const takes = ({ endings }: Importer, path: string): boolean =>
  endings.some((ending) => path.toLowerCase().endsWith(ending.toLowerCase()));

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
      </div>
      <Button label="Edit" onClick={() => editImport(rule, index)} />
      <Reorder list={state.work!.imports} index={index} name="the rule" set={setImports} />
    </li>
  );
}

function Offer({ importer }: { importer: Importer }): VNode {
  const { tree } = state;
  const waiting = useMemo(() => tree.files.filter(({ path }) => takes(importer, path)).length, [tree]);
  return (
    <li class="card spread" aria-label={importer.label}>
      <div class="grow">
        <strong>{importer.label}</strong>
        <p class="muted">
          {`Takes ${importer.endings.join(', ')}.`}{' '}
          {waiting > 0 && `${count(waiting, 'such file')} would be packed unconverted.`}
        </p>
      </div>
      <Button label="Add a rule" icon="add" onClick={() => editImport({ type: importer.id })} />
    </li>
  );
}

function Results(): VNode | null {
  const [imported, setImported] = useState<CallResult<'imported'>>([]);
  useEffect(
    () => void guarded(async () => setImported((await request('imported', {})) ?? []))(),
    [state.tree],
  );
  const rows = useMemo(
    () => imported.flatMap(([from, made]) => made.map((path) => ({ from, path }))),
    [imported],
  );
  return rows.length === 0 ? null : (
    <>
      <h2>{`${count(rows.length, 'file')} made from ${imported.length.toLocaleString('en')}`}</h2>
      <div class="boxed column">
        <VirtualList label="Imported files" role="list" rows={rows}>
          {({ from, path }, id) => (
            <div id={id} key={id} role="listitem" class="row conflict">
              <button type="button" class="clip link" title={path} onClick={() => reveal(path)}>
                {path}
              </button>
              <span class="clip muted" title={from}>{`from ${from}`}</span>
            </div>
          )}
        </VirtualList>
      </div>
    </>
  );
}

export function ImportView(): VNode {
  const { imports, readOnly } = state.work!;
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
            <Offer importer={importer} />
          ))}
        </ul>
        <Results />
      </fieldset>
    </div>
  );
}
