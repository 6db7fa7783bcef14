import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { extract, move, remove, rename, setFilters } from '../actions.js';
import { Button, type ButtonProps } from '../controls/button.js';
import { type Close, ask } from '../dialogs/dialog.js';
import { selectedInArchive, state } from '../store.js';

/** What can be done to the selection, for the toolbar and the context menu. */
export function selectionCommands(): ButtonProps[] {
  const { selection, work } = state;
  const disabled = selection.size === 0 || !!work!.readOnly;
  const packed = selectedInArchive().map(({ path }) => path);
  return [
    {
      label: 'Rename',
      icon: 'rename',
      hint: 'Rename (F2)',
      disabled: disabled || selection.size > 1,
      onClick: () => rename(),
    },
    { label: 'Move', icon: 'move', hint: 'Move to another folder (F6)', disabled, onClick: move },
    {
      label: 'Set filters',
      icon: 'filter',
      hint: 'Choose how the selection is stored',
      disabled: disabled || packed.length === 0,
      onClick: setFilters,
    },
    {
      label: 'Extract',
      icon: 'extract',
      hint: 'Copy the selection to your disk',
      disabled: packed.length === 0,
      onClick: () => extract(packed),
    },
    {
      label: 'Delete',
      icon: 'remove',
      hint: 'Leave out of the archive (Delete). Your own files stay.',
      disabled,
      onClick: remove,
    },
  ];
}

function Menu({ x, y, close }: { x: number; y: number; close: Close }): VNode {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const menu = element.current!;
    menu.showModal();
    menu.style.left = `${Math.min(x, innerWidth - menu.offsetWidth)}px`;
    menu.style.top = `${Math.min(y, innerHeight - menu.offsetHeight)}px`;
    return () => menu.close();
  }, []);
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    const buttons = [...element.current!.querySelectorAll<HTMLElement>('button:enabled')];
    const step = { ArrowDown: 1, ArrowUp: -1 }[key] ?? 0;
    buttons.at((buttons.indexOf(document.activeElement as HTMLElement) + step) % buttons.length)?.focus();
  };
  return (
    <dialog
      ref={element}
      class="menu"
      aria-label="Selection"
      onClose={() => close()}
      onClick={() => close()}
      onContextMenu={(event) => event.preventDefault()}
      onKeyDown={onKeyDown}
    >
      {selectionCommands().map((command) => (
        <Button {...command} look="quiet" onClick={() => [element.current!.close(), command.onClick!()]} />
      ))}
    </dialog>
  );
}

export function showSelectionMenu({ x, y }: { x: number; y: number }): void {
  void ask((close) => <Menu x={x} y={y} close={close} />);
}
