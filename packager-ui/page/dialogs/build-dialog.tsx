import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { BuildRequest } from '../../server/protocol.js';
import { change } from '../change-work.js';
import { Button } from '../controls/button.js';
import { catchUp } from '../following.js';
import { useRelease } from '../publish/release-fields.js';
import { guarded, request } from '../requests.js';
import { state, update } from '../store.js';
import { formatSize } from '../../format-size.js';
import { baseName, count } from '../wording.js';
import { type Close, Dialog, areFieldsValid } from './dialog.js';
import { OutputField, completedPath, useEncryption } from './output-fields.js';
import { showBuild } from './summaries.js';

export function BuildDialog({ close }: { close: Close }): VNode {
  const [{ settings, stem, hasSecret, location, archive, step: seen }] = useState(state.work!);
  const { formats } = state.setup;
  const { root } = state.tree;
  const [format, setFormat] = useState(settings.format);
  const [output, setOutput] = useState(settings.output ?? `${stem}.${format}`);
  const [keep, setKeep] = useState(true);
  const encryption = useEncryption(
    settings.encrypt,
    hasSecret ? 'the password that you gave before' : undefined,
  );
  const path = completedPath(output, baseName(stem), format);
  const release = useRelease(settings, path);
  const can = (feature: string): boolean =>
    !!formats.find(({ id }) => id === format)?.features.includes(feature);

  const verb = archive && settings.output === location ? 'Save' : 'Build';

  const chooseFormat = (id: string): void => {
    if (output.endsWith(`.${format}`)) setOutput(output.slice(0, -format.length) + id);
    setFormat(id);
  };
  const chooseOutput = (path: string): void => {
    setOutput(path);
    const named = formats.find(({ id }) => path.trim().toLowerCase().endsWith(`.${id}`));
    if (named) setFormat(named.id);
  };
  const isRelease = format === 'jpak';
  const chosen = (): BuildRequest => {
    const encrypt = can('secret') && encryption.isOn;
    return {
      ...{ output: path, format, encrypt, ...release.publishing },
      secret: encrypt ? encryption.readSecret() : undefined,
    };
  };
  const submit = async (): Promise<void> => {
    const began = performance.now();
    const summary = await request('build', { ...chosen(), once: !keep, seen }, 'Building').finally(catchUp);
    if (summary || state.work!.step !== seen) close();
    if (summary) showBuild('Archive built', summary, performance.now() - began);
  };
  const keepOnly = guarded(async () => {
    if (!areFieldsValid('input:not([type=password])')) return;
    const isKept = await change('keepSettings', { ...chosen(), seen });
    if (isKept) update({ toast: { text: 'The settings are kept.' } });
    if (isKept || state.work!.step !== seen) close();
  });

  return (
    <Dialog
      title={`${verb} the archive`}
      action={verb}
      submit={submit}
      close={close}
      extra={<Button label="Keep without building" onClick={keepOnly} />}
    >
      <p class="muted">
        {count(root.files, 'file')}, {formatSize(root.size)}.
        {archive && output === location && ' The open archive is replaced only once the new one is complete.'}
      </p>
      <OutputField value={output} set={chooseOutput} />
      <label class="field">
        Format
        <select value={format} onChange={(event) => chooseFormat(event.currentTarget.value)}>
          {formats.map(({ id, label }) => (
            <option value={id}>{`${label} (.${id})`}</option>
          ))}
        </select>
      </label>
      {!can('filters') && (
        <p class="muted">This format does its own compression, so your filters are not used.</p>
      )}
      {can('secret') ? (
        encryption.fields
      ) : (
        <p class={settings.encrypt ? 'error' : 'muted'}>This format cannot be encrypted.</p>
      )}
      {isRelease &&
        release.fields(
          (older) => request('estimate', { ...chosen(), older }, 'Measuring'),
          JSON.stringify([encryption.isOn, encryption.typed]),
        )}
      <label class="check">
        <input type="checkbox" checked={keep} onChange={() => setKeep(!keep)} />
        Keep these settings in the project
      </label>
    </Dialog>
  );
}
