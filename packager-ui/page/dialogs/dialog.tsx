import { type ComponentChildren, Fragment, type VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Button } from '../controls/button.js';
import { state, update } from '../store.js';

/** Ends a dialog: with its answer, or with none if the user backed out. */
export type Close<Answer = never> = (answer?: Answer) => void;

let dialogsShown = 0;

/** Shows a dialog over any others, and waits for its answer. */
export function ask<Answer = never>(draw: (close: Close<Answer>) => VNode): Promise<Answer | undefined> {
  return new Promise((resolve) => {
    const close: Close<Answer> = (answer) => {
      update({ dialogs: state.dialogs.filter((other) => other !== dialog) });
      resolve(answer);
    };
    const dialog = <Fragment key={dialogsShown++}>{draw(close)}</Fragment>;
    update({ dialogs: [...state.dialogs, dialog] });
  });
}

/** For a button that submits nothing: has the browser point out a field of the dialogs that is filled wrongly. */
export const areFieldsValid = (selector: string): boolean =>
  [...document.querySelectorAll<HTMLInputElement>(`dialog ${selector}`)].every((field) =>
    field.reportValidity(),
  );

interface Props {
  title: string;
  close(): void;
  /** The label of the main button, and what it does. A failure shows in the dialog, which stays open. */
  action?: string;
  submit?(): unknown;
  disabled?: boolean;
  /** The label of the button that only closes. */
  dismiss?: string;
  /** The main button loses something, so an Enter too many must not press it. */
  isRisky?: boolean;
  wide?: boolean;
  extra?: ComponentChildren;
  children: ComponentChildren;
}

/** A modal form. Enter submits it, Escape closes it, and the focus goes back to where it was. */
export function Dialog({ title, close, action, submit, dismiss = 'Cancel', ...props }: Props): VNode {
  const element = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const [error, setError] = useState<string>();
  const isBusy = useRef(false);

  useLayoutEffect(() => {
    const dialog = element.current!;
    dialog.showModal();
    const button = props.isRisky ? 'footer > button' : 'footer > button:last-child';
    const first = ['input:not([type=checkbox])', '[role=tree]', button];
    first
      .map((selector) => dialog.querySelector<HTMLElement>(selector))
      .find(Boolean)
      ?.focus();
    return () => dialog.close();
  }, []);

  const onSubmit = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (isBusy.current) return;
    isBusy.current = true;
    setError(undefined);
    try {
      await submit?.();
    } catch (failure) {
      setError((failure as Error).message);
    }
    isBusy.current = false;
  };

  return (
    <dialog ref={element} class={props.wide ? 'wide' : ''} aria-labelledby={titleId} onClose={() => close()}>
      <form onSubmit={onSubmit}>
        <h2 id={titleId}>{title}</h2>
        <div class="dialog-body">{props.children}</div>
        {error && (
          <p role="alert" class="error">
            {error}
          </p>
        )}
        <footer>
          <div class="grow">{props.extra}</div>
          <Button
            label={dismiss}
            look={action || dismiss === 'Cancel' ? undefined : 'primary'}
            onClick={close}
          />
          {action && <Button label={action} look="primary" disabled={props.disabled} />}
        </footer>
      </form>
    </dialog>
  );
}
