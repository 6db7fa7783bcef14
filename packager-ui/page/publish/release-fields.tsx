import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { HOSTS, MIB, hostNamed } from '../../hosts.js';
import type { Publishing } from '../../server/protocol.js';
import { call } from '../api.js';
import { type Measure, OlderVersions } from './older-versions.js';
import { SigningField } from './signing-field.js';

const WHOLE = 'One file';
const OWN = 'Parts of another size';

interface Release {
  publishing: Publishing;
  /** `others` stands for the rest of the dialog, on which a measurement depends too. */
  fields(measure: Measure, others: string): VNode;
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

/** The number that the server offers for these settings. Why it has none is for the build to tell. */
function useNextRelease(settings: Publishing & { output: string }, initial?: number): number | undefined {
  const [next, setNext] = useState(initial);
  useEffect(() => {
    let isCurrent = true;
    void call('nextRelease', settings)
      .catch(() => undefined)
      .then((answer) => isCurrent && setNext(answer?.release));
    return () => void (isCurrent = false);
  }, [JSON.stringify(settings)]);
  return next;
}

/** The part of the Build dialog that makes a build a release. */
export function useRelease(initial: Publishing, output: string): Release {
  const [split, setSplit] = useState(initial.partSize ? (hostNamed(initial.host)?.name ?? OWN) : WHOLE);
  const [size, setSize] = useState(String((initial.partSize ?? 8 * MIB) / MIB));
  const [keep, setKeep] = useState(String(initial.keep ?? ''));
  const [typedRelease, setRelease] = useState<string>();
  const [previous, setPrevious] = useState(initial.previous ?? '');
  const [deltaFrom, setDeltaFrom] = useState(initial.deltaFrom ?? []);
  const [keyFile, setKeyFile] = useState(initial.keyFile ?? '');
  const [isUsed] = useState(
    split !== WHOLE || initial.release !== undefined || keyFile !== '' || deltaFrom.length > 0,
  );

  const host = hostNamed(split);
  const parts =
    split === WHOLE
      ? {}
      : {
          host: host?.name,
          partSize: host?.partSize ?? Math.round(Number(size) * MIB),
          keep: numberIn(keep) ?? host?.keep,
          previous: previous.trim() || undefined,
        };
  const signing = { keyFile: keyFile.trim() || undefined };
  const next = useNextRelease({ output, ...parts, ...signing }, initial.release);
  const release = typedRelease ?? String(next ?? '');
  const publishing = {
    ...parts,
    release: numberIn(release),
    deltaFrom,
    ...signing,
  };
  const fields = (measure: Measure, others: string): VNode => (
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
              placeholder={String(host?.keep ?? 2)}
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
        {split !== WHOLE && (
          <label class="field">
            Published release to build on
            <input
              defaultValue={previous}
              placeholder="The last build at this path. Elsewhere, give its URL or folder"
              spellcheck={false}
              onChange={(event) => setPrevious(event.currentTarget.value)}
            />
          </label>
        )}
        <SigningField value={keyFile} set={setKeyFile} output={output} />
        <OlderVersions
          {...{ deltaFrom, setDeltaFrom, measure, host }}
          settings={JSON.stringify([output, others, { ...publishing, release: undefined }])}
        />
      </div>
    </details>
  );
  return { publishing, fields };
}
