// The mods screen. It only shows `mods.mods` and passes on clicks: hot reload brings each change into the game.
import { type ModInfo, type ModsSource, type Vfs, openMods } from 'jade-vfs';
import { element, notify } from './hud.js';

class ModsScreen {
  constructor(
    private readonly mods: ModsSource,
    private readonly files: File[],
  ) {}

  /** A file takes the place of an earlier one of its name. */
  async add(added: File[]): Promise<void> {
    if (added.length === 0) return;
    for (const file of added) {
      this.forget(file.name);
      this.files.push(file);
    }
    await this.rescan();
    const isLeftOut = ({ path, enabled }: ModInfo): boolean =>
      !enabled && added.some(({ name }) => name === path);
    if (this.mods.mods.some(isLeftOut)) element<HTMLDialogElement>('mods').showModal();
  }

  private forget(name: string): void {
    const at = this.files.findIndex((file) => file.name === name);
    if (at >= 0) this.files.splice(at, 1);
  }

  private async rescan(): Promise<void> {
    await this.mods.rescan();
    this.draw();
  }

  private draw(): void {
    element('mod-list').replaceChildren(...this.mods.mods.map((mod, at, all) => this.rowOf(mod, at, all)));
  }

  private rowOf({ name, path, manifest, reason }: ModInfo, at: number, all: ModInfo[]): Node {
    const row = document.importNode(element<HTMLTemplateElement>('mod-row').content, true);
    const part = (selector: string): HTMLInputElement => row.querySelector(selector)!;
    const onClick = (selector: string, action: () => unknown): void =>
      part(selector).addEventListener(
        'click',
        () =>
          void Promise.resolve()
            .then(action)
            .catch(notify)
            .finally(() => this.draw()),
      );

    const isOff = reason?.code === 'disabled';
    part('.title').textContent = `${manifest?.title ?? name} ${manifest?.version ?? ''}`;
    part('.reason').textContent = isOff ? '' : (reason?.message ?? '');
    part('input').checked = !isOff;
    part('.earlier').disabled = at === 0;
    onClick('input', () => (isOff ? this.mods.enable(name) : this.mods.disable(name)));
    onClick('.earlier', () =>
      this.mods.setOrder(all.map((mod) => mod.name).toSpliced(at - 1, 2, name, all[at - 1].name)),
    );
    onClick('.remove', () => {
      this.forget(path);
      return this.rescan();
    });
    return row;
  }
}

/** Takes the mods that are dropped on the page, or chosen with its button. */
export async function acceptMods(vfs: Vfs): Promise<void> {
  const files: File[] = [];
  const mods = await openMods([], {
    items: files,
    manifest: 'mod.json',
    unwrap: true,
    game: vfs.source('Base'),
    onWarning: ({ message }) => notify(message),
  });
  vfs.mount(mods, { top: true });

  const screen = new ModsScreen(mods, files);
  const take = (list: FileList | null | undefined): void =>
    void screen.add(Array.from(list ?? [])).catch(notify);
  addEventListener('dragover', (event) => event.preventDefault());
  addEventListener('drop', (event) => {
    event.preventDefault();
    take(event.dataTransfer?.files);
  });
  const chooser = element<HTMLInputElement>('mod-file');
  chooser.addEventListener('change', () => {
    take(chooser.files);
    chooser.value = '';
  });
  element('choose-mod').addEventListener('click', () => chooser.click());
  element('show-mods').addEventListener('click', () => element<HTMLDialogElement>('mods').showModal());
}
