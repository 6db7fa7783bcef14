import { build, open, save, travel } from './actions.js';
import { state, update } from './store.js';

function focusSearch(): void {
  update({ tab: 'Files' });
  requestAnimationFrame(() => {
    const search = document.querySelector<HTMLInputElement>('#search');
    search?.focus();
    search?.select();
  });
}

/** The keys that work everywhere: Ctrl, or Command, with a letter. */
export function handleShortcut(event: KeyboardEvent): void {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || !state.setup || state.dialogs.length > 0) return;
  const { work } = state;
  const isTyping = event.target instanceof HTMLInputElement && event.target.value !== '';
  const isEditable = work && !work.readOnly;
  const act = {
    o: open,
    f: work && focusSearch,
    s: isEditable && (() => save(event.shiftKey)),
    b: isEditable && build,
    z: !isTyping && (() => travel(event.shiftKey ? 'redo' : 'undo')),
    y: !isTyping && (() => travel('redo')),
  }[event.key.toLowerCase()];
  if (!act) return;
  event.preventDefault();
  void act();
}
