import type { FileSource } from '../../lib/file-source.js';
import { fold } from '../../lib/paths/fold.js';
import { Glob } from '../../lib/paths/glob.js';
import { LITTER } from '../../lib/paths/litter.js';
import { stemOf } from './load-order.js';

const PAPERWORK = [
  'readme*',
  'read me*',
  'licen{s,c}e*',
  'changelog*',
  'credits*',
  'install*.txt',
  '*.md',
  '*.url',
  '*.pdf',
];

/** Folders that many games have at their root. They are the evidence when the game itself cannot be asked. */
const USUAL_FOLDER =
  /^(assets|audio|base|config|content|data|fonts|gfx|graphics|images|levels|locales?|lua|maps|materials|media|meshes|models|music|res|resources|scenes|scripts|sfx|shaders|sounds?|sprites|textures|ui)$/;

/**
 * The one extra top folder that a mod is wrapped in, as when a player zips the folder and not its contents.
 * A mod that holds only `textures/` is not wrapped: the folder must be foreign to the game, and either be named
 * after the mod or hold what belongs at the root.
 */
export function wrapperFolderOf(mod: FileSource, game: FileSource | undefined): string | undefined {
  const ignored = new Glob([...LITTER, ...PAPERWORK]);
  const [top, ...others] = mod.list().filter(({ name }) => !ignored.matches(name));
  if (top?.type !== 'directory' || others.length > 0) return undefined;

  const belongsAtRoot = (name: string): boolean =>
    USUAL_FOLDER.test(fold(name)) || (game?.exists(`/${name}`) ?? false);
  if (belongsAtRoot(top.name)) return undefined;
  const letters = (name: string): string => fold(name).replace(/[^\p{L}]/gu, '');
  const [folder, own] = [letters(top.name), letters(stemOf(mod.name))].sort((a, b) => a.length - b.length);
  const isNamedAfterMod = folder === own || (folder.length > 2 && own.startsWith(folder));
  const holdsRootNames = mod.list(top.path).some(({ name }) => !ignored.matches(name) && belongsAtRoot(name));
  return isNamedAfterMod || holdsRootNames ? top.name : undefined;
}
