// The mods screen. It only shows `mods.mods` and passes on clicks: hot reload brings each change into the game.
import { type ModInfo, type ModsSource, type Vfs, openIndexedDb, openMods } from 'jade-vfs';
import { element, notify } from './hud.js';

const screen = element<HTMLDialogElement>('mods');

function rowOf(mods: ModsSource, { name, manifest, reason }: ModInfo, at: number, all: ModInfo[]): Node {
  const row = document.importNode(element<HTMLTemplateElement>('mod-row').content, true);
  const part = (selector: string): HTMLInputElement => row.querySelector(selector)!;
  const onClick = (selector: string, action: () => unknown): void => {
    part(selector).id = `${selector} ${name}`;
    part(selector).onclick = () =>
      Promise.resolve()
        .then(action)
        .then(() => mods.saveOrder())
        .catch(notify)
        .finally(() => draw(mods));
  };

  const isOff = reason?.code === 'disabled';
  const names = (): string[] => all.map((mod) => mod.name);
  part('.title').textContent = `${manifest?.title ?? name} ${manifest?.version ?? ''}`;
  part('.reason').textContent = isOff ? '' : (reason?.message ?? '');
  part('input').checked = !isOff;
  part('.earlier').disabled = at === 0;
  onClick('input', () => (isOff ? mods.enable(name) : mods.disable(name)));
  onClick('.earlier', () => mods.setOrder(names().toSpliced(at - 1, 2, name, all[at - 1].name)));
  onClick('.remove', () => mods.uninstall(name));
  return row;
}

/** The focus goes back to the control that had it or, if that can no longer take it, to the nearest. */
function draw(mods: ModsSource): void {
  const focused = element('mod-list').querySelector(':focus');
  element('mod-list').replaceChildren(...mods.mods.map((...place) => rowOf(mods, ...place)));
  if (!focused) return;
  const again = element<HTMLInputElement>(focused.id);
  (again?.disabled ? again.parentElement!.querySelector('input')! : (again ?? element('choose-mod'))).focus();
}

/** Keeps the mods that are dropped on the page, or chosen with its button. */
export async function acceptMods(vfs: Vfs): Promise<void> {
  const onWarning = ({ message }: { message: string }): void => notify(message);
  const store = await openIndexedDb('jade-lagoon-mods', { ifRefused: 'memory', onWarning });
  const mods = await openMods(store, {
    manifest: 'mod.json',
    unwrap: true,
    game: vfs.source('Base'),
    onWarning,
  });
  vfs.mount(mods, { top: true });
  mods.onChange(() => draw(mods));
  draw(mods);

  const install = (file: File): void =>
    void mods.install(file).then(({ enabled }) => enabled || screen.showModal(), notify);
  addEventListener('dragover', (event) => event.preventDefault());
  addEventListener('drop', (event) => {
    event.preventDefault();
    for (const item of Array.from(event.dataTransfer?.items ?? [])) {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      if (entry?.isDirectory) notify(`"${entry.name}" is a folder. Zip it, and drop the ZIP file.`);
      else if (file) install(file);
    }
  });
  const chooser = element<HTMLInputElement>('mod-file');
  chooser.addEventListener('change', () => {
    Array.from(chooser.files!).forEach(install);
    chooser.value = '';
  });
  element('choose-mod').addEventListener('click', () => chooser.click());
  element('show-mods').addEventListener('click', () => screen.showModal());
  // Keys are caught on their way down, before the game's listeners get them.
  addEventListener('keydown', (event) => screen.open && event.stopPropagation(), { capture: true });
}
