import { fold } from '../paths/fold.js';
import { folderOf, joinPath, nameOf, pathWithin } from '../paths/path.js';
import { shortcutOf } from './shortcuts.js';
import { listFolders } from './layer-stack.js';
import type { Layer, Place } from './layer.js';
import { assertNothingHidden, isMountPoint, removeNow } from './removing.js';
import type { Request } from './request.js';
import { assertShown, assertWritable, attempt, holdSpelling, inTurn, writableLayer } from './write-target.js';
import { contentsOf, writeNow } from './writing.js';

const COPY_INSTEAD = 'Copy it, then remove it.';

/** Throws unless the folder can move as one piece, and readers would see all of it afterwards. */
function assertFolderMoves(from: Request, place: Place, to: Request, layer: Layer): void {
  if (from.stack.folderAt(from.path).length > 1) {
    const reason = `Several layers or spellings make up the folder. ${COPY_INSTEAD}`;
    throw from.refusal('rename', 'EXDEV', reason);
  }
  assertNothingHidden(from, 'rename', place);
  assertShown(to, layer);
  if (to.stack.layers.length === 1 && !layer.accepts) return;
  for (const { path } of from.stack.filesAt(from.path)) {
    if (!layer.covers(joinPath(to.path, pathWithin(from.path, path)!)))
      throw to.refusal('write', 'EROFS', 'Its mount would leave out some of the files.');
  }
}

async function renameNow(from: Request, to: Request, layer: Layer): Promise<void> {
  const place = from.stack.resolve(from.path);
  if (!place) throw from.missing('rename');
  if (isMountPoint(place)) throw from.refusal('rename', 'EBUSY', 'It is or holds a mount point.');
  const { core } = layer;
  // Where case is ignored, a look-up may give back the spelling that it was asked in. A listing has the stored one.
  const found = (place.layer.findAll(from.path)[0] ?? place).found!;
  if (place.layer.core !== core) {
    const reason = `It lies in ${place.layer.core.label}, and would go to ${core.label}. ${COPY_INSTEAD}`;
    throw from.refusal('rename', 'EXDEV', reason);
  }
  const isFile = found.type === 'file';
  if (isFile) assertWritable(to, layer);
  else assertFolderMoves(from, place, to, layer);

  const wanted = layer.spellForWriting(to.path);
  const isItself =
    wanted === found.path || (fold(wanted) === fold(found.path) && layer.findAll(to.path).length === 1);
  const respelled = isItself && joinPath(folderOf(wanted), nameOf(to.path || wanted));
  if (respelled === found.path) return;
  const renamer = shortcutOf(core, 'renameFound', ['openFound', 'createFile', 'removeFound']);
  const there = to.stack.resolve(to.path);
  if (!renamer) {
    // Two spellings or a link may be one file to the source, and removing the first would then remove both.
    const [real, other] = [place, there].map(
      (one) => one?.found && one.layer.core.driver.locateFound?.(one.found),
    );
    if (respelled || (real && real === other) || !isFile || !core.driver.removeFound) {
      const reason = `That needs a renameFound() method, which ${core.label} lacks.`;
      throw from.refusal('rename', 'ERR_VFS_UNSUPPORTED', reason);
    }
    await writeNow(to, layer, contentsOf(from, place));
    return attempt(from, 'rename', core, [found.path], () => core.driver.removeFound!(found));
  }
  if (!isFile && !respelled) {
    if (pathWithin(found.path, wanted)) throw from.refusal('rename', 'EINVAL', 'It would lie in itself.');
    if (there?.type === 'file') throw to.refusal('write', 'ENOTDIR', 'It is a file.');
    if (listFolders(to.stack.folderAt(to.path)).length > 0)
      throw to.refusal('write', 'ENOTEMPTY', 'It is a folder that is not empty.');
    if (there?.layer === layer) await removeNow(to);
  }
  const held = holdSpelling(layer, to.path);
  const path = respelled || held.path;
  await attempt(from, 'rename', core, [found.path, path], () => renamer.renameFound(found, path)).finally(
    held.release,
  );
}

/** Moves a file or folder within the source that a write to `to` goes to. */
export function renameEntry(from: Request, to: Request): Promise<void> {
  const layer = writableLayer(to);
  return inTurn([from, to], () => renameNow(from, to, layer));
}
