import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Button } from '../controls/button.js';
import { pickPath } from '../dialogs/picker.js';
import { baseName } from '../wording.js';

interface Props {
  deltaFrom: readonly string[];
  setDeltaFrom(paths: string[]): void;
}

/** Versions that players have: whether deltas are stored from each. */
export function OlderVersions({ deltaFrom, setDeltaFrom }: Props): VNode {
  const [versions, setVersions] = useState(deltaFrom);
  const add = async (): Promise<void> => {
    const hint = 'An archive or a folder, as players have it now.';
    const path = await pickPath({ title: 'Choose an older version', action: 'Choose', wants: 'any', hint });
    if (!path || versions.includes(path)) return;
    setVersions([...versions, path]);
  };
  const toggle = (path: string): void =>
    setDeltaFrom(versions.filter((other) => deltaFrom.includes(other) !== (other === path)));

  return (
    <>
      <ul class="stack" aria-label="Older versions">
        {versions.map((path) => (
          <li class="card spread" key={path}>
            <div class="grow" title={path}>
              <strong class="clip">{baseName(path)}</strong>
            </div>
            <label
              class="check"
              title="Changed files then download as differences. The archive grows by them."
            >
              <input type="checkbox" checked={deltaFrom.includes(path)} onChange={() => toggle(path)} />
              Store deltas
            </label>
          </li>
        ))}
      </ul>
      <div>
        <Button label="Add an older version…" icon="add" onClick={add} />
      </div>
    </>
  );
}
