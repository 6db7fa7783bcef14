// What a mod seems to hold, and a game would never get from it: links out of its folder, and archives that nobody opens.
import { quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { allEntriesOf } from '../../lib/services/stored-entry.js';
import { HardDiskSource } from '../hard-disk/hard-disk-source.js';
import { isPart } from './mod-parts.js';
import type { ModLayout } from './wrapper-folder.js';

/** What people download mods as. A `.pak` or `.wad` may be what the game itself asks for. */
const DOWNLOAD = /\.(zip|7z|rar|jpak|tar|tgz|tar\.(gz|xz|bz2))$/i;
/** May describe a download, or be the mod's own. */
const DESCRIPTION = /\.(txt|html?|png|jpe?g|gif|webp)$/i;

/** Something in a mod that has no effect. */
export interface Unserved {
  message: string;
  /** The mod has nothing else. */
  isAll: boolean;
  /** The path of its archive, if it has just one. */
  onlyArchive?: string;
}

/** Such links are never followed, since a mod could otherwise show the game any file on the disk. */
function linksIn(source: FileSource, layout: ModLayout, root: string): Unserved | undefined {
  if (!(source instanceof HardDiskSource)) return undefined;
  const link = allEntriesOf(source).find(
    ({ type, found }) => type === 'skipped' && /a link/.test(found!.reason!),
  );
  if (!link) return undefined;
  const advice = 'Deploy the mod as copies or hard links, or as one link to its whole folder.';
  const message = `It cannot serve ${quote(link.path)}, since ${link.found!.reason}. ${advice}`;
  return { message, isAll: layout.filesIn(root).next().done === true };
}

function archivesIn(layout: ModLayout, root: string): Unserved | undefined {
  const archives = [];
  let isAll = true;
  for (const { path, isExpected } of layout.filesIn(root)) {
    const isArchive = DOWNLOAD.test(path) || isPart(path);
    if (isExpected || !(isArchive || DESCRIPTION.test(path))) return undefined;
    if (isArchive) archives.push(path);
    else isAll = false;
  }
  if (archives.length === 0) return undefined;
  const what = isAll ? 'only archives' : 'archives that are not opened';
  const message = `It holds ${what}, such as ${quote(archives[0])}. Put those into the mods folder instead.`;
  return { message, isAll, onlyArchive: archives.length === 1 ? archives[0] : undefined };
}

/** Looks from the mod's root down. */
export function findUnserved(source: FileSource, layout: ModLayout, root: string): Unserved | undefined {
  return linksIn(source, layout, root) ?? archivesIn(layout, root);
}
