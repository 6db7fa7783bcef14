import { quote } from '../errors.js';
import { fold } from '../paths/fold.js';
import { folderOf, joinPath, pathWithin } from '../paths/path.js';
import { catchUp } from './catching-up.js';
import { listFolders } from './layer-stack.js';
import type { Layer, Place } from './layer.js';
import { removeNow } from './removing.js';
import type { Request } from './request.js';
import { shortcutOf } from './shortcuts.js';
import { assertWritable, coveringLayer, inTurn, make, writableLayer } from './write-target.js';
import { contentsOf, writeNow } from './writing.js';

/** Sources make a folder only for a file. An empty one is copied by writing this file, and removing it again. */
const PLACEHOLDER = '.jade-empty';

/** The files in a folder by their paths below it, level by level. An empty folder has a placeholder, with no place. */
function filesBelow(from: Request, top: readonly Place[]): { rest: string; place?: Place }[] {
  const files = [];
  const pending = [{ folder: '', parts: top }];
  for (const { folder, parts } of pending) {
    const items = listFolders(parts, true).filter(({ place }) => place.type !== 'deleted');
    if (items.length === 0) files.push({ rest: joinPath(folder, PLACEHOLDER) });
    for (const { name, place, folders } of items) {
      if (place.type === 'skipped') {
        const why = place.found?.reason ?? 'its name holds a backslash or is not valid Unicode';
        const reason = `${quote(joinPath(folder, name))} would be left out, since ${why}. Rename or move it first.`;
        throw from.refusal('copy', 'EINVAL', reason);
      }
      if (place.type === 'file') files.push({ rest: joinPath(folder, name), place });
      else pending.push({ folder: joinPath(folder, name), parts: folders });
    }
  }
  return files;
}

async function copyFile(
  from: Request,
  place: Place,
  to: Request,
  layer: Layer,
  link: boolean,
): Promise<void> {
  const mayLink = link && place.layer.core === layer.core && !to.stack.resolve(to.path);
  const linker = mayLink && shortcutOf(layer.core, 'linkFound', ['openFound', 'createFile']);
  let isLinked = false;
  if (linker) {
    assertWritable(to, layer);
    await make(to, layer, async (path) => void (isLinked = await linker.linkFound(place.found!, path)));
  }
  if (!isLinked) await writeNow(to, layer, contentsOf(from, place));
}

async function copyNow(from: Request, to: Request, layer: Layer, link: boolean): Promise<void> {
  await catchUp(from);
  const top = from.current();
  if (top?.type === 'file') return copyFile(from, top, to, layer, link);
  if (!top && !from.isRoot) throw from.missing('copy');
  const folders = from.folder();
  const target = joinPath(layer.origin, to.path);
  if (folders.some((part) => pathWithin(joinPath(part.layer.origin, part.path), target) !== undefined))
    throw from.refusal('copy', 'EINVAL', 'The copy would lie in the folder itself.');

  const seen = new Set<string>();
  const jobs = filesBelow(from, folders).map(({ rest, place }) => {
    if (seen.has(fold(rest)))
      throw from.below(rest).refusal('copy', 'EEXIST', 'Another file differs from it only in spelling.');
    seen.add(fold(rest));
    const request = to.below(rest);
    const isNeeded = place || request.stack.resolve(folderOf(request.path))?.type !== 'directory';
    const taker = isNeeded ? coveringLayer(request) : undefined;
    if (place || taker) assertWritable(request, taker ?? writableLayer(request));
    return { rest, place, taker };
  });
  // The upper levels go first, so in a copy to a parent folder, no file is replaced before it has been read.
  for (const { rest, place, taker } of jobs) {
    if (!taker) continue;
    if (place) await copyFile(from.below(rest), place, to.below(rest), taker, link);
    else await writeNow(to.below(rest), taker, async () => {}).then(() => removeNow(to.below(rest)));
  }
}

/** Copies a file, or merges a folder into another. Whatever forbids a part of that is found before any is written. */
export function copyEntry(from: Request, to: Request, link = false): Promise<void> {
  const layer = writableLayer(to);
  return inTurn([from, to], () => copyNow(from, to, layer, link));
}
