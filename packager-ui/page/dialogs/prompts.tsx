import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Button } from '../controls/button.js';
import { type Close, Dialog, ask } from './dialog.js';

export function confirm(title: string, message: string, action: string): Promise<boolean | undefined> {
  return ask<boolean>((close) => (
    <Dialog isRisky title={title} action={action} submit={() => close(true)} close={close}>
      <p>{message}</p>
    </Dialog>
  ));
}

export function askAboutUnsaved(message: string): Promise<'save' | 'discard' | undefined> {
  return ask<'save' | 'discard'>((close) => (
    <Dialog
      isRisky
      title="Save your changes?"
      action="Save project"
      submit={() => close('save')}
      close={close}
      extra={<Button label="Discard" onClick={() => close('discard')} />}
    >
      <p>{message}</p>
    </Dialog>
  ));
}

export function showError(error: unknown): void {
  void ask((close) => (
    <Dialog title="That did not work" dismiss="Close" close={close}>
      <p role="alert">{(error as Error).message}</p>
    </Dialog>
  ));
}

interface Question {
  title: string;
  action: string;
  value: string;
  message?: string;
  isPassword?: boolean;
}

function TextDialog(props: Question & { accept(text: string): unknown; close: Close }): VNode {
  const { title, action, value, message, isPassword, accept, close } = props;
  const input = useRef<HTMLInputElement>(null);
  // As in a file manager, typing replaces the name and keeps the extension.
  useLayoutEffect(() => input.current!.setSelectionRange(0, value.replace(/(?<=.)\.[^.]*$/, '').length), []);
  return (
    <Dialog title={title} action={action} submit={() => accept(input.current!.value)} close={close}>
      {message && <p>{message}</p>}
      <label class="field">
        {isPassword ? 'Password or key' : 'Name'}
        <input
          ref={input}
          type={(isPassword ? 'password' : 'text') as 'text'}
          defaultValue={value}
          autocomplete="off"
          spellcheck={false}
          required
        />
      </label>
    </Dialog>
  );
}

/** The dialog stays until `accept` succeeds, so that a refused name can be mended. */
export function askText(question: Question, accept: (text: string) => Promise<void>): Promise<unknown> {
  return ask((close) => (
    <TextDialog {...question} accept={(text) => accept(text).then(() => close())} close={close} />
  ));
}

export function askPassword(message: string): Promise<string | undefined> {
  return ask<string>((close) => (
    <TextDialog
      title="Password needed"
      action="Unlock"
      value=""
      message={message}
      isPassword
      accept={close}
      close={close}
    />
  ));
}
