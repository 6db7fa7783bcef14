import { toText } from '../bytes/text.js';
import { VfsError, messageOf } from '../errors.js';
import type { ReadOptions } from '../streams/virtual-stream.js';
import { type Place, readerOf } from './layer.js';
import { report, startOfRead } from './reading.js';
import type { Request } from './request.js';

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** JSON Merge Patch, as in RFC 7396. It changes `target`, so that a layer costs only its own size. */
function applyPatch(target: unknown, patch: unknown): unknown {
  if (!isObject(patch)) return patch;
  const result = isObject(target) ? target : {};
  for (const [key, change] of Object.entries(patch)) {
    if (change === null) {
      delete result[key];
      continue;
    }
    const value = applyPatch(Object.hasOwn(result, key) ? result[key] : undefined, change);
    // Assigning to `__proto__` would change the prototype.
    Object.defineProperty(result, key, { value, writable: true, enumerable: true, configurable: true });
  }
  return result;
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    const [, position] = /position (\d+)$/.exec(messageOf(cause)) ?? [];
    const line = position ? `, in line ${text.slice(0, Number(position)).split('\n').length}` : '';
    throw new VfsError('ERR_VFS_CORRUPT', `It is not valid JSON (${messageOf(cause)}${line}).`, { cause });
  }
}

async function readAt(request: Request, place: Place, options?: ReadOptions): Promise<Uint8Array> {
  const start = startOfRead(request.core);
  const { core } = place.layer;
  try {
    return report(
      request.core,
      place,
      start,
      0,
      await readerOf(place.layer).readFound(place.found!, options),
    );
  } catch (error) {
    throw request.failure('read', error, core, options?.signal);
  }
}

/** The requested JSON file of every layer, merged from the lowest up. A deletion mark or a folder hides what is below. */
export async function readMerged(request: Request, options?: ReadOptions): Promise<unknown> {
  options?.signal?.throwIfAborted();
  request.file('read');
  const found = request.stack.layers.flatMap((layer) => layer.find(request.path) ?? []);
  const end = found.findIndex(({ type }) => type !== 'file');
  const places: Place[] = (end < 0 ? found : found.slice(0, end)).reverse();
  const files = await Promise.all(places.map((place) => readAt(request, place, options)));
  return places.reduce<unknown>((merged, { layer }, rank) => {
    try {
      const value = parse(toText(files[rank]));
      return rank === 0 ? value : applyPatch(merged, value);
    } catch (error) {
      throw request.failure('read', error, layer.core);
    }
  }, undefined);
}
