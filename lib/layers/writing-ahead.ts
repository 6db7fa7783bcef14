// Writes that cannot wait for their turn. A page that only reads archives loads none of this.
import { type Bytes, asBytes, copyFileData } from '../bytes/bytes.js';
import { codeOf } from '../errors.js';
import { pathWithin } from '../paths/path.js';
import type { WriteData } from '../streams/write-data.js';
import type { Layer } from './layer.js';
import type { Request } from './request.js';
import { shortcutOf } from './shortcuts.js';
import type { Turn } from './write-queue.js';
import { assertWritable, attempt, holdSpelling, inTurn, reachOf } from './write-target.js';
import { writeNow } from './writing.js';

/** The pending changes that a write of the requested file would wait for. */
function turnsAhead(request: Request, layer: Layer): Turn[] {
  return reachOf(request, layer).flatMap(({ core, key }) =>
    [...core.writes.turns].filter(
      (turn) => (pathWithin(key, turn.key) ?? pathWithin(turn.key, key)) !== undefined,
    ),
  );
}

/** Replaces the requested file before returning, and again after the changes that it has overtaken. */
export function writeAhead(request: Request, layer: Layer, bytes: Bytes): Promise<void> {
  const { core } = layer;
  const writer = shortcutOf(core, 'replaceAtOnce', ['createFile']);
  if (!writer) {
    const reason = `That needs a replaceAtOnce() method, which ${core.label} lacks.`;
    throw request.refusal('write', 'ERR_VFS_UNSUPPORTED', reason);
  }
  assertWritable(request, layer);
  const overtakes = turnsAhead(request, layer).length > 0;
  const { path, release } = holdSpelling(layer, request.path);
  let landing: Promise<void> | void;
  try {
    landing = writer.replaceAtOnce(path, bytes);
  } catch (error) {
    release();
    throw request.failure('write', error, core);
  } finally {
    core.announceChange(path);
  }
  const landed = attempt(request, 'write', core, [path], async () => landing).finally(release);
  // Its failure is met when its turn comes.
  landed.catch(() => {});
  const again = (): Promise<void> => writeNow(request, layer, (output) => output.write(bytes));
  return inTurn([request], () => (overtakes ? landed.then(again, again) : landed), layer, true);
}

/** Whether the running code handles an event after which a page may get no other turn. */
function isPageLeaving(): boolean {
  const type = globalThis.event?.type ?? '';
  return type === 'visibilitychange'
    ? document.hidden
    : ['pagehide', 'beforeunload', 'unload', 'freeze'].includes(type);
}

/** `writeAhead`, if the page is leaving, the data is at hand, the source can, and no other call's result changes by it. */
export function writeBeforeLeaving(
  request: Request,
  layer: Layer,
  data: WriteData,
): Promise<void> | undefined {
  if (!isPageLeaving()) return undefined;
  const isAtHand = typeof data === 'string' || asBytes(data);
  if (!isAtHand || !turnsAhead(request, layer).every(({ replaces }) => replaces)) return undefined;
  try {
    return writeAhead(request, layer, copyFileData(data as Bytes));
  } catch (error) {
    if (['ERR_VFS_UNSUPPORTED', 'ERR_VFS_NOT_SYNC'].includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}
