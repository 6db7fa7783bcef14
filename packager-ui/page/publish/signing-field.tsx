import type { VNode } from 'preact';
import { Button } from '../controls/button.js';
import { Copyable } from '../controls/copyable.js';
import { Dialog, ask } from '../dialogs/dialog.js';
import { pickPath } from '../dialogs/picker.js';
import { guarded, request } from '../requests.js';
import { baseName } from '../wording.js';

async function makeKey(output: string): Promise<string | undefined> {
  const hint = 'Keep it out of your assets and out of version control, and make a backup.';
  const start = await request('keyPlace', { output });
  const path = await pickPath({ title: 'Save the signing key', action: 'Create', wants: 'new', start, hint });
  const key = path && (await request('makeKey', { path, output }));
  if (!key) return undefined;
  await ask((close) => (
    <Dialog title="Your public key" dismiss="Done" close={close}>
      <p>
        Put it in the game, as “publicKey”. The game then reads only what “{baseName(key.path)}” has signed.
      </p>
      <Copyable label="Public key" text={key.publicKey} />
    </Dialog>
  ));
  return key.path;
}

interface Props {
  value: string;
  set(path: string): void;
  /** The archive that it signs. */
  output: string;
}

/** Takes the key's file, so the key itself never reaches the page. */
export function SigningField({ value, set, output }: Props): VNode {
  const browse = async (): Promise<void> =>
    set((await pickPath({ title: 'Choose the signing key', action: 'Choose', wants: 'any' })) ?? value);
  return (
    <div class="field-row">
      <label class="field grow">
        Signing key’s file
        <input
          value={value}
          placeholder="Not signed"
          spellcheck={false}
          onInput={(event) => set(event.currentTarget.value)}
        />
      </label>
      <Button label="Choose key…" onClick={browse} />
      <Button label="New key…" onClick={guarded(async () => set((await makeKey(output)) ?? value))} />
    </div>
  );
}
