import type { Bytes } from '../bytes/bytes.js';
import { codeOf } from '../errors.js';
import { joinPath } from '../paths/path.js';
import {
  type PreloadOptions,
  type ReadOptions,
  type VirtualStream,
  closed,
  lengthOfRead,
  readNow,
} from '../streams/virtual-stream.js';
import { type Place, hasMovedOn, readerOf } from './layer.js';
import { Request } from './request.js';
import type { SourceCore } from './source-core.js';

/** When a read began, or `undefined` if nobody listens, so that untraced reads never ask the clock. */
export function startOfRead(core: SourceCore): number | undefined {
  return core.readListeners.size > 0 ? performance.now() : undefined;
}

/** Tells those who listen to `core` of a finished read, and passes its bytes on. */
export function report(
  core: SourceCore,
  place: Place,
  start: number | undefined,
  offset: number,
  bytes: Bytes,
): Bytes {
  if (start === undefined) return bytes;
  const { layer, path } = place;
  const event = {
    path: joinPath(layer.origin, path),
    source: layer.core.source,
    offset,
    bytes: bytes.length,
    start,
    duration: performance.now() - start,
  };
  for (const listener of core.readListeners) listener(event);
  return bytes;
}

/** Whether a read failed for a name that its source only remembered. A layer below may have the file. */
export const isGone = (place: Place, error: unknown): boolean =>
  codeOf(error) === 'ENOENT' && hasMovedOn(place);

const again = ({ core, asked }: Request): Request => new Request(core, asked);

/** Reads the requested file whole. */
export async function readWhole(request: Request, options?: ReadOptions): Promise<Bytes> {
  options?.signal?.throwIfAborted();
  const start = startOfRead(request.core);
  const place = request.file('read');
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
    if (isGone(place, error)) return readWhole(again(request), options);
    throw request.failure('read', error, core, options?.signal);
  }
}

/** Reads the requested file whole, at once. */
export function readWholeSync(request: Request): Bytes {
  const start = startOfRead(request.core);
  const place = request.file('read');
  const { core } = place.layer;
  try {
    return report(request.core, place, start, 0, readerOf(place.layer).readFoundSync(place.found!));
  } catch (error) {
    if (isGone(place, error)) return readWholeSync(again(request));
    throw request.failure('read', error, core);
  }
}

/** Opens the requested file. */
export function openFile(request: Request): OpenFile {
  const place = request.file('read');
  try {
    return new OpenFile(request, place);
  } catch (error) {
    if (isGone(place, error)) return openFile(again(request));
    throw error;
  }
}

/** The stream that callers get: a source's own, with checked arguments and errors that name the file. */
export class OpenFile implements VirtualStream {
  readonly size: number;
  readonly #stream: VirtualStream;
  #closing: Promise<void> | undefined;

  constructor(
    private readonly request: Request,
    private readonly place: Place,
  ) {
    try {
      this.#stream = readerOf(place.layer).openFound(place.found!);
    } catch (error) {
      throw this.#failure(error);
    }
    this.size = this.#stream.size;
  }

  /** @internal */
  get nesting(): VirtualStream['nesting'] {
    return this.#stream.nesting;
  }

  /** @internal */
  get isRemote(): boolean {
    return this.#stream.isRemote === true;
  }

  async read(offset = 0, length?: number, options?: ReadOptions): Promise<Bytes> {
    const held = this.request.core.supervisor?.hold(this.request.asked, options?.signal);
    if (held) await held;
    options?.signal?.throwIfAborted();
    const start = startOfRead(this.request.core);
    try {
      const bytes = await this.#stream.read(offset, this.#check(offset, length), options);
      return report(this.request.core, this.place, start, offset, bytes);
    } catch (error) {
      throw this.#failure(error, options?.signal);
    }
  }

  readSync(offset = 0, length?: number): Bytes {
    const start = startOfRead(this.request.core);
    try {
      return report(
        this.request.core,
        this.place,
        start,
        offset,
        readNow(this.#stream, offset, this.#check(offset, length)),
      );
    } catch (error) {
      throw this.#failure(error);
    }
  }

  /** Loads the whole file, whatever the ranges: where they lie once it is filtered is not known here. */
  async preload(_ranges: unknown, options: PreloadOptions = {}): Promise<void> {
    await this.place.layer.core.driver.preloadFound?.([this.place.found!], options);
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#stream.close());
  }

  #check(offset: number, length: number | undefined): number {
    if (this.#closing) throw closed('The stream');
    if (this.place.layer.core.released) throw closed('The source');
    return lengthOfRead(this.size, offset, length);
  }

  #failure(error: unknown, signal?: AbortSignal): unknown {
    return this.request.failure('read', error, this.place.layer.core, signal);
  }
}
