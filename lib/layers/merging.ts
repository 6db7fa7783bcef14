import { toText } from '../bytes/text.js';
import { VfsError } from '../errors.js';
import { JsonDataParser } from '../json/json-data.js';
import { JsonFault } from '../json/json-fault.js';
import { JsonMerger } from '../json/json-merger.js';
import { type Limits, enforceLimit, resolveLimits } from '../limits.js';
import type { ReadOptions } from '../streams/virtual-stream.js';
import { type Place, readerOf } from './layer.js';
import { report, startOfRead } from './reading.js';
import type { Request } from './request.js';

/** For `readMerged`. */
export interface MergeOptions extends ReadOptions {
  limits?: Partial<Limits>;
  /** Lists of objects that all have this key, such as `id`, merge by it. Otherwise a list replaces the one below. */
  arraysBy?: string;
  /** Told of each layer whose JSON is bad or past a limit, which is then passed over. */
  onError?: (error: VfsError) => void;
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
  const { arraysBy, onError } = options ?? {};
  if (arraysBy !== undefined && (typeof arraysBy !== 'string' || arraysBy === ''))
    throw new VfsError('EINVAL', '"arraysBy" is the name of a key, such as "id".');
  options?.signal?.throwIfAborted();
  request.file('read');
  const found = request.stack.layers.flatMap((layer) => layer.find(request.path) ?? []);
  const end = found.findIndex(({ type }) => type !== 'file');
  const places: Place[] = (end < 0 ? found : found.slice(0, end)).reverse();
  let left = places.length;
  /** With no layer left there is nothing to give, so the last failure is always thrown. */
  const passOver = (cause: unknown, { layer }: Place): void => {
    const error = request.failure(
      'read',
      cause instanceof JsonFault ? asCorruption(cause) : cause,
      layer.core,
    );
    if (!onError || --left === 0) throw error;
    onError(error as VfsError);
  };

  let total = 0;
  const fitting = places.filter((place) => {
    const size = place.found!.size ?? 0;
    try {
      enforceLimit(limits, 'dataSize', total + size);
    } catch (error) {
      passOver(error, place);
      return false;
    }
    total += size;
    return true;
  });
  const files = await Promise.all(fitting.map((place) => readAt(request, place, options)));
  const [parser, merger] = [new JsonDataParser(limits), new JsonMerger(arraysBy)];
  let merged: unknown;
  for (const [rank, place] of fitting.entries()) {
    try {
      const value = await parser.parseTyped(toText(files[rank]));
      merged = merged === undefined ? value : merger.apply(merged, value);
    } catch (error) {
      passOver(error, place);
    }
  }
  return merged;
}
