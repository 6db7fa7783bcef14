import { disk } from '#disk';
import { VfsError, explain, quote } from '../../lib/errors.js';
import { partsOf } from '../../lib/paths/path.js';
import { whyNotOnWindows } from '../../lib/paths/windows-names.js';
import { eventualRealPath, isInside, unlessMissing } from '../../io/disk/file-system.js';
import type { Item } from '../input/inventory.js';

/** One file to extract. */
export interface PlannedFile {
  item: Item;
  /** Its real path. */
  target: string;
  /** The inode of the file that it replaces, if one is there. */
  replaces: bigint | undefined;
}

/** Where an extraction writes. */
export interface ExtractionPlan {
  /** The real path of the output folder. */
  root: string;
  /** Whether that folder does not exist yet. */
  isNew: boolean;
  /** The real paths of the folders that it needs, whether they exist or not. */
  folders: Set<string>;
  files: PlannedFile[];
  /** Whether it replaces files, also those that come after it was made. */
  force: boolean;
}

function realRoot(folder: string): string {
  try {
    const root = eventualRealPath(disk.fs, folder);
    if (unlessMissing(() => disk.fs.statSync(root))?.isDirectory() !== false) return root;
    throw new VfsError('ENOTDIR', 'It is a file. Name a folder.');
  } catch (error) {
    throw explain(error, `Cannot extract into ${quote(folder)}`, { path: folder });
  }
}

/** Whether anything has that name, even a link that leads nowhere. */
export const exists = (path: string): boolean =>
  unlessMissing(() => disk.fs.lstatSync(path, { throwIfNoEntry: false })) !== undefined;

/** Words a failure to write a file. */
export function failing({ item, target }: PlannedFile): (error: unknown) => never {
  return (error) => {
    throw explain(error, `Cannot write ${quote(target)}`, { path: item.path });
  };
}

/** Words a failure to make a folder. */
export function failingToMake(folder: string): (error: unknown) => never {
  return (error) => {
    throw explain(error, `Cannot make the folder ${quote(folder)}`, { path: folder });
  };
}

function refusal(code: string, reason: string): VfsError {
  return new VfsError(code, `${reason}. Nothing was written.`);
}

/** Finds each item's place in a folder, and fails if any may not go there. It writes nothing. */
export function planExtraction(items: readonly Item[], folder: string, force: boolean): ExtractionPlan {
  const { fs, path: paths, isWindows } = disk;
  const root = realRoot(folder);
  const isNew = !exists(root);
  const realFolders = new Map([[root, root]]);
  const files: PlannedFile[] = [];

  const realFolder = (path: string): string => {
    const real = realFolders.get(path) ?? (isNew ? path : eventualRealPath(fs, path));
    if (!isInside(root, real)) throw refusal('EINVAL', 'A link in the output folder would take it outside');
    realFolders.set(path, real);
    return real;
  };
  const place = (item: Item): void => {
    const fault = isWindows ? partsOf(item.path).map(whyNotOnWindows).find(Boolean) : undefined;
    if (fault) throw refusal('EINVAL', `The name cannot be used: ${fault}`);
    const isFile = item.type === 'file';
    const full = paths.join(root, item.path);
    // A link in a file's place is replaced, and not followed.
    const target = isFile
      ? paths.join(realFolder(paths.dirname(full)), paths.basename(full))
      : realFolder(full);
    // An inode on Windows has more bits than a number holds.
    const existing = isNew
      ? undefined
      : unlessMissing(() => fs.lstatSync(target, { bigint: true, throwIfNoEntry: false }));
    if (existing?.isDirectory() === isFile) throw refusal('EEXIST', `${quote(target)} is in the way`);
    if (!isFile) return;
    if (existing && !force) throw refusal('EEXIST', `${quote(target)} exists. Use --force to overwrite`);
    files.push({ item, target, replaces: existing?.ino });
  };

  for (const item of items) {
    try {
      place(item);
    } catch (error) {
      throw explain(error, `Cannot extract ${quote(item.path)}`, { path: item.path });
    }
  }
  return { root, isNew, folders: new Set(realFolders.values()), files, force };
}
