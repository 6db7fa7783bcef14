import { type Vfs, openStorage } from 'jade-vfs';
import { element, notify } from './hud.js';

const MOD = 'Mod';

/** Mounts an archive over the game, in place of the last one. Hot reload does the rest. */
async function mountMod(vfs: Vfs, file: File): Promise<void> {
  const mod = await openStorage(file, { name: MOD });
  const files = mod.getFiles('', { recurse: true });
  // Players often zip a mod's folder and not its contents, so the root is wherever the game's folders are.
  const roots = ['', ...mod.list().map(({ path }) => path)];
  const folders = vfs.list().filter(({ type }) => type === 'directory');
  const from = roots.find((root) => folders.some(({ name }) => mod.exists(`${root}/${name}`)));
  if (from === undefined) {
    await mod.close();
    throw new Error(`${file.name} has no folder that the game uses, such as Models, Scripts or Config.`);
  }
  await removeMod(vfs);
  vfs.mount(mod, { from, top: true, exclude: 'Saves' });
  element('remove-mod').hidden = false;
  notify(`${file.name} is mounted over the game, with ${files.length} files.`);
}

async function removeMod(vfs: Vfs): Promise<void> {
  element('remove-mod').hidden = true;
  if (vfs.sources.some(({ name }) => name === MOD)) await vfs.unmount(MOD).close();
}

/** Takes a mod that is dropped on the page, or chosen with its button. */
export function acceptMods(vfs: Vfs): void {
  const take = (file: File | undefined): void => void (file && mountMod(vfs, file).catch(notify));
  addEventListener('dragover', (event) => event.preventDefault());
  addEventListener('drop', (event) => {
    event.preventDefault();
    take(event.dataTransfer?.files[0]);
  });
  const chooser = element<HTMLInputElement>('mod-file');
  chooser.addEventListener('change', () => {
    take(chooser.files?.[0]);
    chooser.value = '';
  });
  element('choose-mod').addEventListener('click', () => chooser.click());
  element('remove-mod').addEventListener('click', () => void removeMod(vfs).catch(notify));
}
