import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { type BatchImporter, type ImportFile, type ImportStep, VfsError, pathKey } from '../../index.js';
import { ATLAS_FOLDER, JOINED, leadOf } from '../../lib/paths/atlas-names.js';
import { type PageSettings, type Tools, drawPage } from './atlas-page.js';
import { inspect } from './images.js';
import { type Sprite, divideIntoPages } from './page-division.js';
import { type Sharp, loadPotpack, loadSharp } from './peers.js';

interface AtlasSettings extends PageSettings {
  joinFolders: boolean;
}

const folderOf = ({ file }: Sprite): string => file.path.slice(0, file.path.lastIndexOf('/') + 1);

/** Those that a page can hold without a change to what they show. */
async function spritesAmong(
  sharp: Sharp,
  files: readonly ImportFile[],
  { pageSize, padding }: PageSettings,
): Promise<Sprite[]> {
  const spriteOf = async (file: ImportFile): Promise<Sprite[]> => {
    // The pages of a project that is an input of this one.
    if (posix.basename(posix.dirname(file.path)) === ATLAS_FOLDER) return [];
    try {
      const { width, height, peculiarity } = await inspect(sharp, file);
      return peculiarity || Math.max(width, height) + 2 * padding > pageSize ? [] : [{ file, width, height }];
    } catch (error) {
      file.fail(error);
      return [];
    }
  };
  return (await Promise.all(files.map(spriteOf))).flat();
}

/** By the folder that gets their pages, with a slash at its end. */
function groupsOf(sprites: Sprite[], joinFolders: boolean): Map<string, Sprite[]> {
  const groups = new Map<string, Sprite[]>();
  let common = sprites.length > 0 ? folderOf(sprites[0]) : '';
  for (const { file } of sprites)
    while (!file.path.startsWith(common)) common = common.replace(/[^/]*\/$/, '');
  for (const sprite of sprites) {
    const folder = joinFolders ? common : folderOf(sprite);
    if (!groups.has(folder)) groups.set(folder, []);
    groups.get(folder)!.push(sprite);
  }
  // In the order in which a reader compares them with the names of pages.
  for (const [folder, group] of groups) {
    const leads = new Map(group.map((sprite) => [sprite, leadOf(sprite.file.path.slice(folder.length))]));
    group.sort((a, b) => Number(leads.get(a)! > leads.get(b)!) - Number(leads.get(a)! < leads.get(b)!));
  }
  return groups;
}

/**
 * A page is named after the names that it holds. An edit keeps the name, and a mod's page hides one of the game only if
 * it has all the same sprites.
 */
function stepFor(tools: Tools, folder: string, sprites: Sprite[], settings: AtlasSettings): ImportStep {
  const names = sprites.map(({ file }) => file.path.slice(folder.length));
  const hash = createHash('sha256').update(JSON.stringify(names.map((name) => pathKey(`/${name}`))));
  const stem = `${leadOf(names[0])}.${hash.digest('hex').slice(0, 12)}${settings.joinFolders ? JOINED : ''}`;
  const image = `${stem}.${settings.format}`;
  return {
    files: sprites.map(({ file }) => file),
    key: [folder, tools.sharp.versions],
    async convert() {
      const page = await drawPage(tools, sprites, settings);
      if (!page) return null;
      const frames = Object.fromEntries(names.map((name, at) => [name, page.frames[at]]));
      const meta = { app: 'jade-vfs', image, format: 'RGBA8888', size: page.size, scale: 1 };
      return {
        [`${folder}${ATLAS_FOLDER}/${stem}.json`]: JSON.stringify({ frames, meta }),
        [`${folder}${ATLAS_FOLDER}/${image}`]: page.bytes,
      };
    },
  };
}

export const atlas: BatchImporter = {
  id: 'atlas',
  label: 'Sprites as atlases',
  endings: ['.png'],
  version: 2,
  options: [
    {
      name: 'pageSize',
      label: 'Page size',
      type: 'integer',
      min: 16,
      max: 8192,
      default: 2048,
      description: 'The longest side of a page, in pixels. A larger image stays a file.',
    },
    {
      name: 'padding',
      label: 'Padding',
      type: 'integer',
      min: 0,
      max: 64,
      default: 2,
      description: 'Pixels around each sprite, which repeat its edge so that it does not bleed when scaled.',
    },
    {
      name: 'trim',
      label: 'Trim transparent borders',
      type: 'boolean',
      default: false,
      description: 'Saves memory on the GPU. Meshes and ropes need their borders.',
    },
    { name: 'format', label: 'Image format', type: 'string', choices: ['webp', 'png'], default: 'webp' },
    {
      name: 'quality',
      label: 'Quality',
      type: 'integer',
      min: 1,
      max: 100,
      description: 'Makes WebP pages lossy. Default: lossless.',
    },
    {
      name: 'joinFolders',
      label: 'Join folders',
      type: 'boolean',
      default: false,
      description: 'Lets sprites of several folders share a page. Those folders can then not be used apart.',
    },
  ],
  async plan(files, options) {
    const settings = options as unknown as AtlasSettings;
    if (settings.quality !== undefined && settings.format !== 'webp')
      throw new VfsError('EINVAL', 'The option "quality" is for the format "webp".');
    const tools = { sharp: await loadSharp(), potpack: await loadPotpack() };
    const sprites = await spritesAmong(tools.sharp, files, settings);
    return [...groupsOf(sprites, settings.joinFolders)].flatMap(([folder, group]) =>
      divideIntoPages(tools.potpack, group, settings).map((page) => stepFor(tools, folder, page, settings)),
    );
  },
};
