import { type Bytes, concat } from '../../lib/bytes/bytes.js';
import { VfsError, codeOf } from '../../lib/errors.js';
import { displayUrl } from '../../lib/paths/location.js';
import type { Origin, Receiver } from './downloader.js';
import { type Answer, type HttpClient, Setback, isCompressed, lengthOf, placeOf } from './http-client.js';
import { type Version, changed, isJpak, isSameVersion, showsChanges, versionOf } from './version.js';
import { refuseWebPage } from './web-page.js';

/** Enough for any archive's header, and for all of a usual configuration file. */
export const HEAD_SIZE = 8192;
const LARGEST_WHOLE = 2 ** 31 - 1;
const SMALLEST_WORTH_A_WARNING = 2 ** 20;

/**
 * Whether it is certain which bytes a partial answer holds. A compressed one may count them before or after
 * compression. Where CORS hides `Content-Range`, only the length shows that it is no more than was asked for.
 */
export function isPlaced(answer: Answer, asked: number): boolean {
  if (isCompressed(answer)) return false;
  const { start = 0, end, size } = placeOf(answer);
  const length = lengthOf(answer);
  if (end === undefined) return length <= asked;
  const isValid = start < end && !(size < end);
  return isValid && (isNaN(length) || length === end - start);
}

function refuseHuge(length: number): void {
  if (length > LARGEST_WHOLE)
    throw new VfsError('ERR_VFS_LIMIT', 'The server sends over 2 GiB at once. Use one that serves ranges.');
}

/** All of an answer's body. `onChunk` gets each piece as it comes. */
export async function collect(answer: Answer, onChunk?: Receiver): Promise<Bytes> {
  refuseHuge(lengthOf(answer));
  const chunks: Uint8Array[] = [];
  let loaded = 0;
  for (let chunk; (chunk = await answer.next());) {
    chunks.push(chunk);
    loaded += chunk.length;
    refuseHuge(loaded);
    onChunk?.(chunk, loaded - chunk.length);
  }
  return concat(chunks);
}

/** One version of a file on a server. It gives that version's bytes or fails, whatever the server makes of ranges. */
export class RemoteFile implements Origin {
  readonly start = 0;
  readonly end: number;
  /** Whether an answer has had another validator than the first. */
  seemsReplaced = false;
  /** All of the file, once a server has sent that in place of a range. */
  #whole: Promise<Bytes | undefined> | undefined;
  #servesRanges = true;

  /** `head` is as much of the file's start as came with the first answer. */
  constructor(
    private readonly client: HttpClient,
    readonly version: Version,
    readonly head: Bytes = new Uint8Array(),
  ) {
    this.end = version.size;
    version.isJpak ||= isJpak(head);
    if (head.length === version.size) this.#whole = Promise.resolve(head);
  }

  get comesWhole(): boolean {
    return this.client.ignoresRanges && !this.#whole;
  }

  /** Asks with a GET and a plain range: signed URLs refuse HEAD, and a range from the end needs a preflight. */
  static async open(client: HttpClient, mayBePortal = false): Promise<RemoteFile> {
    const { signal } = client.options;
    const consume = async (answer: Answer, isRange = true): Promise<RemoteFile | undefined> => {
      client.noteAnswer({ isWhole: answer.status === 200 });
      if (answer.status === 200) {
        const bytes = await receiveWhole(client, answer);
        refuseWebPage(client, answer, bytes, mayBePortal);
        // A file: URL sends just the range, and calls it the whole.
        if (isRange && bytes.length === HEAD_SIZE) return undefined;
        return new RemoteFile(client, versionOf(answer, bytes.length), bytes);
      }
      if (answer.status === 416 || !isPlaced(answer, HEAD_SIZE)) return undefined;
      const head = await collect(answer);
      // CORS may hide `Content-Encoding` too. A compressed body then shows by not having its declared length.
      const { start = 0, end = lengthOf(answer), size } = placeOf(answer);
      if (start !== 0 || end !== head.length) return undefined;
      refuseWebPage(client, answer, head, mayBePortal);
      const version = versionOf(answer, size || (await askSize(client)));
      // What could be replaced unnoticed is downloaded whole. A blob: URL cannot be replaced.
      const isSafe = showsChanges(version, head) || client.url.startsWith('blob:');
      return version.size === end || (version.size > end && isSafe)
        ? new RemoteFile(client, version, head)
        : undefined;
    };
    return (
      (await client.get({ range: () => `0-${HEAD_SIZE - 1}`, signal, consume })) ??
      ((await client.get({ signal, consume: (answer) => consume(answer, false) })) as RemoteFile)
    );
  }

  /** Hands `receive` the bytes from `start` up to `end`, in order, as they come. */
  async download(
    start: number,
    end: number,
    receive: Receiver,
    signal: AbortSignal,
    isForLater?: boolean,
  ): Promise<void> {
    let position = start;
    let isRange = true;
    const deliver = (chunk: Uint8Array, offset: number): void => {
      const wanted = chunk.subarray(position - offset, Math.max(0, end - offset));
      receive(wanted, position);
      position += wanted.length;
    };
    const consume = async (answer: Answer): Promise<void> => {
      if (answer.status === 206 && !isPlaced(answer, end - position))
        return void (this.#servesRanges = false);
      const place = placeOf(answer);
      const isSame = isSameVersion(this.version, versionOf(answer, place.size));
      const isSameSize = isSameVersion(this.version, { size: place.size });
      if (answer.status === 416 || !(this.version.isJpak ? isSameSize : isSame)) throw changed();
      this.seemsReplaced ||= !isSame;
      // Bytes are handed on as they come only if the declared length shows the file to be the same.
      if (answer.status === 200)
        return this.#keepWhole(
          answer,
          isRange ? end - position : NaN,
          lengthOf(answer) === this.end ? deliver : undefined,
        );
      const before = position;
      let offset = place.start ?? position;
      // Reading on to the end of the body keeps the connection open for the next request.
      for (let chunk; offset <= position && (chunk = await answer.next()); offset += chunk.length)
        deliver(chunk, offset);
      if (position === before) throw new Setback('The server sent another range than was asked for');
    };
    const range = (): string | undefined => {
      isRange = this.#servesRanges;
      return isRange ? `${position}-${end - 1}` : undefined;
    };

    while (position < end) {
      const whole = await this.#whole;
      if (whole) return deliver(whole, 0);
      await this.client.get({ range, signal, isForLater, consume }).catch((error) => {
        if (position < end) throw codeOf(error) === 'ENOENT' ? changed() : error;
      });
    }
  }

  /** Of several requests that are answered with the whole file, the first downloads it for all. */
  async #keepWhole(answer: Answer, asked: number, onChunk?: Receiver): Promise<void> {
    if (this.#whole) return;
    const download = receiveWhole(this.client, answer, onChunk).then((bytes) => {
      if (bytes.length === this.version.size) return bytes;
      if (bytes.length !== asked) throw changed();
      this.#servesRanges = false;
      return (this.#whole = undefined);
    });
    this.#whole = download.catch(() => (this.#whole = undefined));
    await download;
  }
}

/** Where `Content-Range` does not tell the size, the length of an open range does, or else this gives `NaN`. */
async function askSize(client: HttpClient): Promise<number> {
  const measure = (range: string): Promise<number> =>
    client.get({
      range: () => range,
      signal: client.options.signal,
      consume: async (answer) => lengthOf(answer),
    });
  const size = await measure('0-');
  // A server may send less than is asked for. Such bounds are round, or one more, so only those lengths are checked.
  const isRound = size % 1000 < 2 || size % 1024 < 2;
  return !isRound || (await measure(`${size - 1}-${size}`)) === 1 ? size : NaN;
}

async function receiveWhole(
  { url, options }: HttpClient,
  answer: Answer,
  onChunk?: Receiver,
): Promise<Bytes> {
  const path = displayUrl(url);
  const declared = lengthOf(answer) || 0;
  const bytes = await collect(answer, (chunk, offset) => {
    const loaded = offset + chunk.length;
    if (onChunk) onChunk(chunk, offset);
    else options.onProgress?.({ loaded, total: Math.max(loaded, declared), path });
  });
  if (bytes.length >= SMALLEST_WORTH_A_WARNING && url.startsWith('http')) {
    const message = `All of ${path} was downloaded. Have its server answer ranges, send an ETag, and not compress it.`;
    options.onWarning?.({ message, path });
  }
  return bytes;
}
