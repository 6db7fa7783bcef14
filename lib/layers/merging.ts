import { toText } from '../bytes/text.js';
import { VfsError } from '../errors.js';
import { JsonDataParser } from '../json/json-data.js';
import { JsonFault } from '../json/json-fault.js';
import { type Limits, enforceLimit, resolveLimits } from '../limits.js';
import type { ReadOptions } from '../streams/virtual-stream.js';
import { type Place, readerOf } from './layer.js';
import { report, startOfRead } from './reading.js';
import type { Request } from './request.js';

/** For `readMerged`. */
export interface MergeOptions extends ReadOptions {
  limits?: Partial<Limits>;
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** JSON Merge Patch, as in RFC 7396. It changes `target`, so that a layer costs only its own size. */
function applyPatch(target: unknown, patch: unknown): unknown {
  if (!isObject(patch)) return patch;
  const result = isObject(target) ? target : {};
  for (const key of Object.keys(patch)) {
    const change = patch[key];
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

function asCorruption(fault: JsonFault): VfsError {
  const place = fault.line === undefined ? '' : `, in line ${fault.line}`;
  return new VfsError('ERR_VFS_CORRUPT', `It is not valid JSON${place}. ${fault.message}`);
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
export async function readMerged(request: Request, options?: MergeOptions): Promise<unknown> {
  const limits = resolveLimits(options?.limits);
  options?.signal?.throwIfAborted();
  request.file('read');
  const found = request.stack.layers.flatMap((layer) => layer.find(request.path) ?? []);
  const end = found.findIndex(({ type }) => type !== 'file');
  const places: Place[] = (end < 0 ? found : found.slice(0, end)).reverse();
  const failure = (error: unknown, { layer }: Place): unknown =>
    request.failure('read', error instanceof JsonFault ? asCorruption(error) : error, layer.core);

  let size = 0;
  for (const place of places) {
    try {
      enforceLimit(limits, 'dataSize', (size += place.found!.size ?? 0));
    } catch (error) {
      throw failure(error, place);
    }
  }
  const files = await Promise.all(places.map((place) => readAt(request, place, options)));
  const parser = new JsonDataParser(limits);
  let merged: unknown;
  for (const [rank, place] of places.entries()) {
    try {
      const value = await parser.parse(toText(files[rank]));
      merged = rank === 0 ? value : applyPatch(merged, value);
    } catch (error) {
      throw failure(error, place);
    }
  }
  return merged;
}
