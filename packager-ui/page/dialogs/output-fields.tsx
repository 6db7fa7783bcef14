// The fields that a build and a patch share.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Button } from '../controls/button.js';
import { baseName } from '../wording.js';
import { pickPath } from './picker.js';

/** What was typed, with the name that a folder lacks, and the extension. The end of `patch-1.2` is none. */
export function completedPath(typed: string, name: string, extension: string): string {
  const path = typed.trim();
  if (baseName(path) === '') return `${path}${name}.${extension}`;
  return /\.[a-z]\w*$/i.test(path) ? typed : `${path}.${extension}`;
}

export function OutputField({ value, set }: { value: string; set(path: string): void }): VNode {
  const browse = async (): Promise<void> =>
    set((await pickPath({ title: 'Save as', action: 'Choose', wants: 'new', start: value })) ?? value);
  return (
    <div class="field-row">
      <label class="field grow">
        Save as
        <input
          value={value}
          required
          spellcheck={false}
          onInput={(event) => set(event.currentTarget.value)}
        />
      </label>
      <Button label="Browse…" onClick={browse} />
    </div>
  );
}

interface Encryption {
  fields: VNode;
  isOn: boolean;
  /** The password as it stands in its first field. */
  typed: string;
  /** Throws if the two passwords differ. */
  readSecret(): string;
}

/** `known` says which password an empty field stands for, if any does. */
export function useEncryption(initially: boolean, known: string | undefined): Encryption {
  const [encrypt, setEncrypt] = useState(initially);
  const [secret, setSecret] = useState('');
  const [repeated, setRepeated] = useState('');
  const password = (label: string, value: string, set: (text: string) => void): VNode => (
    <label class="field grow">
      {label}
      <input
        type="password"
        autocomplete="off"
        required={!known}
        value={value}
        onInput={(event) => set(event.currentTarget.value)}
      />
    </label>
  );
  const fields = (
    <>
      <label class="check">
        <input type="checkbox" checked={encrypt} onChange={() => setEncrypt(!encrypt)} />
        Encrypt names and contents
      </label>
      {encrypt && (
        <>
          <div class="field-row">
            {password('Password or key', secret, setSecret)}
            {password('Repeat it', repeated, setRepeated)}
          </div>
          <p class="muted">
            {known && `Leave both empty to use ${known}. `}
            The password is never saved, and nothing opens the archive without it.
          </p>
          {secret !== secret.trim() && (
            <p class="error">It begins or ends with a space, which “--secret-file” cannot give.</p>
          )}
        </>
      )}
    </>
  );
  return {
    fields,
    isOn: encrypt,
    typed: secret,
    readSecret() {
      if (encrypt && secret !== repeated) throw new Error('The two passwords differ. Type them again.');
      return secret;
    },
  };
}
