import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatSize } from '../../format-size.js';
import type { CallResult } from '../../server/protocol.js';
import { Button, RemoveButton } from '../controls/button.js';
import { areFieldsValid } from '../dialogs/dialog.js';
import { pickPath } from '../dialogs/picker.js';
import { guarded } from '../requests.js';
import { state } from '../store.js';
import { baseName } from '../wording.js';

export type Measure = (older: string) => Promise<CallResult<'estimate'> | undefined>;

interface Props {
  deltaFrom: readonly string[];
  setDeltaFrom(paths: string[]): void;
  measure: Measure;
  /** Differs whenever a setting does, so that no figure outlasts the settings that it was measured with. */
  settings: string;
}

/** Versions that players have: whether deltas are stored from each, and what its players will download. */
export function OlderVersions({ deltaFrom, setDeltaFrom, measure, settings }: Props): VNode {
  const [versions, setVersions] = useState(deltaFrom);
  const [downloads, setDownloads] = useState<Record<string, string>>({});
  const keyOf = (path: string): string => JSON.stringify([path, settings, state.tree.version]);

  const find = guarded(async (path: string) => {
    if (!areFieldsValid('input')) return;
    const result = await measure(path);
    const text =
      result && `Its players download ${formatSize(result.downloaded)} of ${formatSize(result.whole)}.`;
    if (text) setDownloads((known) => ({ ...known, [keyOf(path)]: text }));
  });
  const add = async (): Promise<void> => {
    const hint = 'An archive or a folder, as players have it now.';
    const path = await pickPath({ title: 'Choose an older version', action: 'Choose', wants: 'any', hint });
    if (!path || versions.includes(path)) return;
    setVersions([...versions, path]);
    await find(path);
  };
  const toggle = (path: string): void =>
    setDeltaFrom(versions.filter((other) => deltaFrom.includes(other) !== (other === path)));
  const remove = (path: string): void => {
    setVersions(versions.filter((other) => other !== path));
    setDeltaFrom(deltaFrom.filter((other) => other !== path));
  };

  return (
    <>
      <ul class="stack" aria-label="Older versions">
        {versions.map((path) => (
          <li class="card spread" key={path}>
            <div class="grow" title={path}>
              <strong class="clip">{baseName(path)}</strong>
              <p class="muted" role="status">
                {downloads[keyOf(path)] ?? 'Measure to see what its players download.'}
              </p>
            </div>
            <label
              class="check"
              title="Changed files then download as differences. The archive grows by them."
            >
              <input type="checkbox" checked={deltaFrom.includes(path)} onChange={() => toggle(path)} />
              Store deltas
            </label>
            <Button label="Measure" onClick={() => find(path)} />
            <RemoveButton label={`Remove ${baseName(path)}`} remove={() => remove(path)} />
          </li>
        ))}
      </ul>
      <div>
        <Button label="Add an older version…" icon="add" onClick={add} />
      </div>
    </>
  );
}
