import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatSize } from '../../format-size.js';
import type { Host } from '../../hosts.js';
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
  host: Host | undefined;
  /** Differs whenever a setting does, so that no figure outlasts the settings that it was measured with. */
  settings: string;
}

function downloadOf({ withRanges, withoutRanges, whole }: CallResult<'estimate'>, host?: Host): string {
  const [size, worst] = [host?.ignoresRanges ? withoutRanges : withRanges, withoutRanges].map((bytes) =>
    formatSize(bytes),
  );
  const otherwise = size === worst ? '' : `, or ${worst} if the host ignores ranges`;
  return `Its players download ${size} of ${formatSize(whole)}${otherwise}.`;
}

/** Versions that players have: whether deltas are stored from each, and what its players will download. */
export function OlderVersions({ deltaFrom, setDeltaFrom, measure, host, settings }: Props): VNode {
  const [versions, setVersions] = useState(deltaFrom);
  const [downloads, setDownloads] = useState<Record<string, string>>({});
  const keyOf = (path: string): string => JSON.stringify([path, settings, state.tree.version]);

  const find = guarded(async (path: string) => {
    if (!areFieldsValid('input')) return;
    const result = await measure(path);
    if (result) setDownloads((known) => ({ ...known, [keyOf(path)]: downloadOf(result, host) }));
  });
  const add = async (): Promise<void> => {
    const hint = 'An archive, its URL or a folder, as players have it now.';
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
