import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Publishing } from '../../server/protocol.js';
import { HOSTS, type Host, MIB } from './hosts.js';
import { type Measure, OlderVersions } from './older-versions.js';
import { SigningField } from './signing-field.js';

const WHOLE = 'One file';
const OWN = 'Parts of another size';

interface Release {
  publishing: Publishing;
  host: Host | undefined;
  fields(measure: Measure): VNode;
}

interface NumberProps {
  label: string;
  value: string;
  set(text: string): void;
  min: number;
  max?: number;
  step?: 'any';
  placeholder?: string;
}

/** One without a placeholder must be filled. */
function NumberField({ label, set, ...rest }: NumberProps): VNode {
  return (
    <label class="field narrow">
      {label}
      <input
        type="number"
        required={!rest.placeholder}
        {...rest}
        onInput={(event) => set(event.currentTarget.value)}
      />
    </label>
  );
}

const numberIn = (text: string): number | undefined => (text === '' ? undefined : Number(text));

/** The part of the Build dialog that makes a build a release. */
export function useRelease(initial: Publishing): Release {
  const [split, setSplit] = useState(
    initial.partSize ? (HOSTS.find(({ partSize }) => partSize === initial.partSize)?.name ?? OWN) : WHOLE,
  );
  const [size, setSize] = useState(String((initial.partSize ?? 8 * MIB) / MIB));
  const [keep, setKeep] = useState(String(initial.keep ?? ''));
  const [release, setRelease] = useState(String(initial.release ?? ''));
  const [deltaFrom, setDeltaFrom] = useState(initial.deltaFrom ?? []);
  const [keyFile, setKeyFile] = useState(initial.keyFile ?? '');
  const [isUsed] = useState(split !== WHOLE || release + keyFile !== '' || deltaFrom.length > 0);

  const host = HOSTS.find(({ name }) => name === split);
  const parts = { partSize: host?.partSize ?? Math.round(Number(size) * MIB), keep: numberIn(keep) };
  const publishing = {
    ...(split !== WHOLE && parts),
    release: numberIn(release),
    deltaFrom,
    keyFile: keyFile.trim() || undefined,
  };
  const fields = (measure: Measure): VNode => (
    <details class="publish" open={isUsed}>
      <summary>Publish: parts, signing and updates</summary>
      <div class="stack">
        <div class="field-row">
          <label class="field grow">
            Split for a host
            <select value={split} onChange={(event) => setSplit(event.currentTarget.value)}>
              {[WHOLE, ...HOSTS.map(({ name }) => name), OWN].map((name) => (
                <option>{name}</option>
              ))}
            </select>
          </label>
          {split === OWN && (
            <NumberField label="Part size (MiB)" value={size} set={setSize} min={1024 / MIB} step="any" />
          )}
          {split !== WHOLE && (
            <NumberField
              label="Versions kept"
              value={keep}
              set={setKeep}
              min={1}
              max={1000}
              placeholder="2"
            />
          )}
          <NumberField
            label="Release number"
            value={release}
            set={setRelease}
            min={0}
            placeholder={keyFile ? 'The next' : 'None'}
          />
        </div>
        {host && <p class="muted">{`Parts of ${host.partSize / MIB} MiB. ${host.note}`}</p>}
        <SigningField value={keyFile} set={setKeyFile} />
        <OlderVersions {...{ deltaFrom, setDeltaFrom, measure }} settings={JSON.stringify(publishing)} />
      </div>
    </details>
  );
  return { publishing, host, fields };
}
