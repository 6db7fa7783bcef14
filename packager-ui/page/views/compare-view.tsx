import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Comparison } from '../../../index.js';
import type { Failure, Versions } from '../../server/protocol.js';
import { Button } from '../controls/button.js';
import { EmptyState } from '../controls/empty-state.js';
import { VirtualList } from '../controls/virtual-list.js';
import { type Close, Dialog, ask } from '../dialogs/dialog.js';
import { OutputField, completedPath, useEncryption } from '../dialogs/output-fields.js';
import { pickPath } from '../dialogs/picker.js';
import { showBuild } from '../dialogs/summaries.js';
import { SigningField } from '../publish/signing-field.js';
import { guarded, request } from '../requests.js';
import { state, update } from '../store.js';
import { baseName } from '../wording.js';

const TONES = { added: 'chip-good', changed: 'chip-warning', deleted: 'chip-bad' };
const KINDS = Object.keys(TONES) as (keyof typeof TONES)[];

export const compare = guarded(async ({ older, newer }: Partial<Versions>) => {
  update({ comparison: { older, newer } });
  if (!older) return;
  const changes = await request('compare', { older, newer }, 'Comparing');
  update({ comparison: { older, newer, changes } });
});

async function choose(side: keyof Versions): Promise<void> {
  const title = `Choose the ${side === 'older' ? 'old' : 'new'} version`;
  const path = await pickPath({
    title,
    action: 'Choose',
    wants: 'any',
    hint: 'A folder, an archive or a configuration.',
  });
  if (path) await compare({ ...state.comparison, [side]: path });
}

function PatchDialog({ close }: { close: Close }): VNode {
  const [{ older, newer, changes }] = useState(state.comparison);
  const [{ stem, settings, step: seen }] = useState(state.work!);
  const [output, setOutput] = useState(`${stem}-patch.jpak`);
  const [keyFile, setKeyFile] = useState(settings.keyFile ?? '');
  const path = completedPath(output, `${baseName(stem)}-patch`, 'jpak');
  const { encrypted, baseId, contentId } = changes!;
  const encryption = useEncryption(encrypted, encrypted ? 'the old version’s password' : undefined);
  const submit = async (): Promise<void> => {
    const began = performance.now();
    const body = {
      ...{ older: older!, newer, seen, approved: { baseId, contentId } },
      output: path,
      keyFile: keyFile.trim(),
      encrypt: encryption.isOn,
      secret: encryption.readSecret(),
    };
    const summary = await request('patch', body, 'Building the patch').catch(async (error: Failure) => {
      if (error.code !== 'OUTDATED') throw error;
      close();
      await compare({ older, newer });
      update({ toast: { text: `${error.message} This is the new list.` } });
    });
    if (state.work!.step !== seen) close();
    if (!summary) return;
    close();
    showBuild('Patch built', summary, performance.now() - began);
  };
  return (
    <Dialog title="Build the patch" action="Build" submit={submit} close={close}>
      <p class="muted">Mounted over “{baseName(older!)}”, the patch turns it into the new version.</p>
      <OutputField value={output} set={setOutput} />
      {encryption.fields}
      <SigningField value={keyFile} set={setKeyFile} output={path} />
    </Dialog>
  );
}

function ChangeList({ changes }: { changes: Comparison }): VNode {
  const rows = useMemo(
    () => KINDS.flatMap((kind) => changes[kind].map((path) => ({ kind, path }))),
    [changes],
  );
  const again = <Button label="Compare again" icon="refresh" onClick={() => compare(state.comparison)} />;
  if (rows.length === 0) {
    return (
      <EmptyState icon="check" title="The two versions have the same files">
        {again}
      </EmptyState>
    );
  }
  return (
    <>
      <div class="toolbar">
        {KINDS.map((kind) => (
          <span class={`chip ${TONES[kind]}`}>{`${changes[kind].length.toLocaleString('en')} ${kind}`}</span>
        ))}
        <span class="grow" />
        {again}
        <Button
          label="Build the patch…"
          icon="archive"
          look="primary"
          onClick={() => ask((close) => <PatchDialog close={close} />)}
        />
      </div>
      <VirtualList label="Changes" role="list" rows={rows}>
        {({ kind, path }, id) => (
          <div id={id} key={id} role="listitem" class="row change">
            <span class={`chip ${TONES[kind]}`}>{kind}</span> <bdi class="clip">{path}</bdi>
          </div>
        )}
      </VirtualList>
    </>
  );
}

export function CompareView(): VNode {
  const { older, newer, changes } = state.comparison;
  const { archive, location } = state.work!;
  return (
    <div class="column">
      <div class="versions">
        <div class="card spread">
          <div class="grow" title={older}>
            <p class="muted">Old version</p>
            <strong class="clip">{older ? baseName(older) : 'Not chosen yet'}</strong>
          </div>
          {archive && !older && (
            <Button
              label="Use the saved archive"
              look="quiet"
              onClick={() => compare({ older: location, newer })}
            />
          )}
          <Button label="Choose old…" onClick={() => choose('older')} />
        </div>
        <div class="card spread">
          <div class="grow" title={newer}>
            <p class="muted">New version</p>
            <strong class="clip">{newer ? baseName(newer) : 'What is open now, with your edits'}</strong>
          </div>
          {newer && <Button label="Use what is open" look="quiet" onClick={() => compare({ older })} />}
          <Button label="Choose new…" onClick={() => choose('newer')} />
        </div>
      </div>
      {changes ? (
        <ChangeList changes={changes} />
      ) : (
        <EmptyState icon="compare" title="Ship only what changed">
          <p>
            Choose the version that players have. You will see what differs, and can build a small patch from
            it.
          </p>
          {older && <Button label="Compare" look="primary" onClick={() => compare({ older, newer })} />}
        </EmptyState>
      )}
    </div>
  );
}
