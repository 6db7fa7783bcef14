import type { Found } from '../found.js';
import { folderOf, nameOf } from '../paths/path.js';
import { shortcutOf } from './shortcuts.js';
import { LayerStack, listFolders, walkFolders } from './layer-stack.js';
import { Layer, type Place } from './layer.js';
import type { Request, Verb } from './request.js';
import type { SourceCore } from './source-core.js';
import { attempt, inTurn, readOnly, writableLayer } from './write-target.js';

/** Also true of the root, and of a folder that only leads to a mount point. */
export const isMountPoint = ({ found, path, layer }: Place): boolean => !found || path === layer.at;

/** A folder goes or moves whole, which must not take files along that its mount keeps from the caller. */
export function assertNothingHidden(request: Request, verb: Verb, { layer, found }: Place): void {
  if (!layer.accepts) return;
  const files = new LayerStack([new Layer(layer.core)]).filesAt(found!.path);
  if (files.some(({ path }) => !layer.accepts!(path, 'file')))
    throw request.refusal(verb, 'ENOTEMPTY', 'It holds files that its mount leaves out.');
}

/** For a source without `removeTree`. Of a link to a folder, only the link goes. */
async function removeOneByOne(core: SourceCore, found: Found, parent: Found | undefined): Promise<void> {
  const { driver } = core;
  const [real, around] = [found, parent].map((one) => one && core.driver.locateFound?.(one));
  const isLink = real && around && real.slice(0, -nameOf(found.path).length - 1) !== around;
  if (found.type === 'directory' && !isLink) {
    for (const child of [...driver.listFolder(found)]) await removeOneByOne(core, child, found);
    // Some sources have a folder only while it holds something.
    if (!new Layer(core).findAll(found.path).some((place) => place.path === found.path)) return;
  }
  await driver.removeFound!(found);
}

function removeTree(core: SourceCore, folder: Found): Promise<void> {
  return (
    shortcutOf(core, 'removeTree', ['removeFound'])?.removeTree(folder) ??
    removeOneByOne(core, folder, new Layer(core).find(folderOf(folder.path))?.found)
  );
}

/** Whether a layer's part of a folder holds nothing at all, even out of sight, and can go. */
function isSpare(part: Place): boolean {
  const { writable, driver } = part.layer.core;
  if (!writable || !driver.removeFound || isMountPoint(part)) return false;
  return [...driver.listFolder(part.found!)].length === 0;
}

/** Removes the requested file or folder. Whatever forbids any part of that is found before the first part goes. */
export async function removeNow(request: Request, recursive = false): Promise<void> {
  const { stack, path } = request;
  const place = stack.resolve(path);
  if (!place) throw request.missing('remove');
  const assertRemovable = (one: Place): void => {
    const { core } = one.layer;
    if (isMountPoint(one)) throw request.refusal('remove', 'EISDIR', 'It is or holds a mount point.');
    if (!core.writable || !core.driver.removeFound) throw readOnly(request, core);
  };
  const folders = place.type === 'directory' ? stack.folderAt(path) : [];
  const isFull = listFolders(folders).length > 0;
  if (isFull && !recursive)
    throw request.refusal('remove', 'EISDIR', 'The folder is not empty. Pass { recursive: true }.');
  assertRemovable(place);
  if (stack.layers.length > 1) walkFolders(folders, (item) => assertRemovable(item.place));
  const isTree = recursive && folders.length > 0;
  const parts = isTree
    ? folders.filter((part) => part.layer.core.writable)
    : [place, ...folders.filter((part) => part.layer.core !== place.layer.core && isSpare(part))];
  for (const part of parts) {
    assertRemovable(part);
    if (part.type === 'directory') assertNothingHidden(request, 'remove', part);
  }
  for (const { layer, found } of parts) {
    const { core } = layer;
    await attempt(request, 'remove', core, [found!.path], () =>
      isTree ? removeTree(core, found!) : core.driver.removeFound!(found!),
    );
  }
}

/** `removeNow`, in its turn. */
export function removeEntry(request: Request, recursive = false): Promise<void> {
  const layer = writableLayer(request, 'remove');
  const folders = request.stack.folderAt(request.path);
  const maySpan = recursive || folders.length > 1 || listFolders(folders).length > 0;
  return inTurn([request], () => removeNow(request, recursive), maySpan ? undefined : layer);
}
