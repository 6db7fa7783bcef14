import { equalBytes, concat } from '../../lib/bytes/bytes.js';
import { PART_SIGNATURE } from '../../lib/bytes/signatures.js';
import type { Span } from '../../lib/bytes/spans.js';
import { VfsError, codeOf, explain, quote } from '../../lib/errors.js';
import { displayUrl } from '../../lib/paths/location.js';
import type { Part } from '../../lib/plugins/publishing.js';
import { type PlacedPart, missingPart, placeParts, wrongPart } from '../parts.js';
import { type Origin, type Receiver, isGone } from './downloader.js';
import {
  type Answer,
  type Exchange,
  HttpClient,
  Setback,
  isCompressed,
  lengthOf,
  placeOf,
  statusOf,
} from './http-client.js';
import { isPlaced } from './remote-file.js';

function failureOfPart(url: URL, error: unknown): unknown {
  const shown = displayUrl(url);
  if (codeOf(error) === 'ENOENT') return missingPart(shown, error);
  if (codeOf(error) !== 'ERR_VFS_HTTP') return error;
  const action = `Cannot fetch the part ${quote(shown)}`;
  const status = statusOf(error);
  if (url.search === '' || (status !== 401 && status !== 403)) return explain(error, action);
  const advice =
    'If that is signed for the head alone, each part needs its own signature: sign each URL in the option "fetch".';
  return new VfsError(
    'ERR_VFS_HTTP',
    `${action}: the server answered ${status} to the head's query. ${advice}`,
    { cause: error },
  );
}

/** Where the parts of one head are sought: beside its URL, as on GitHub Releases, or beside that to which it redirects. */
class PartFolder {
  /** Beside which a part was last found. */
  url: string;

  constructor(private readonly head: HttpClient) {
    this.url = head.url;
  }

  /** The other place, if there is one. A head that was opened from a cache has yet to tell. */
  async besides(tried: string, signal: AbortSignal): Promise<string | undefined> {
    const { head } = this;
    if (!head.answeredAt)
      await head.get({ range: () => '0-0', signal, consume: async () => {} }).catch(() => {});
    return [head.url, head.answeredAt].find((url) => url !== tried);
  }
}

/** A part beside a head on a server. It never changes, so only its size is checked. */
class RemotePart implements Origin {
  readonly start: number;
  readonly end: number;
  #servesRanges = true;

  constructor(
    private readonly head: HttpClient,
    private readonly folder: PartFolder,
    private readonly part: PlacedPart,
  ) {
    [this.start, this.end] = [part.start, part.end];
  }

  /** The head's host answers for its parts too, until one of them has been asked for. */
  get comesWhole(): boolean {
    return this.head.ignoresRanges;
  }

  async download(
    start: number,
    end: number,
    receive: Receiver,
    signal: AbortSignal,
    isForLater?: boolean,
  ): Promise<void> {
    const { url } = this.folder;
    let position = start;
    const from = (beside: string): Promise<void> => {
      const advance: Receiver = (chunk, offset) => {
        receive(chunk, offset);
        position = offset + chunk.length;
      };
      return this.#download(beside, { start: position, end }, advance, { signal, isForLater });
    };
    await from(url).catch(async (error) => {
      const other = isGone(error) && (await this.folder.besides(url, signal));
      if (!other) throw error;
      await from(other).catch((second) => Promise.reject(isGone(second) ? error : second));
      this.folder.url = other;
    });
  }

  /** A part is asked for with its head's query, which may hold a signature for the whole folder. */
  async #download(
    beside: string,
    { start, end }: Span,
    receive: Receiver,
    how: Pick<Exchange<void>, 'signal' | 'isForLater'>,
  ): Promise<void> {
    const url = new URL(encodeURIComponent(this.part.name) + new URL(beside).search, beside);
    /** What turns an offset in the part's file into one in the archive. */
    const shift = this.start - PART_SIGNATURE.length;
    let position = start;
    /** Of this request. Another may have found out since that ranges are of no use. */
    let isRange = true;
    const consume = async (answer: Answer): Promise<void> => {
      const isWhole = answer.status === 200;
      if (answer.status === 206 && !isPlaced(answer, end - position))
        return void (this.#servesRanges = false);
      const first = await this.#check(answer, url, isRange);
      this.head.noteAnswer({ isWhole });
      if (!first) return void (this.#servesRanges = false);
      const before = position;
      let offset = isWhole ? shift : (placeOf(answer).start ?? position - shift) + shift;
      for (
        let chunk: Uint8Array | undefined = first;
        chunk && offset <= position;
        chunk = await answer.next()
      ) {
        const wanted = chunk.subarray(position - offset, Math.max(0, end - offset));
        receive(wanted, position);
        position += wanted.length;
        offset += chunk.length;
        if (isWhole && position === end && end < this.end) return;
      }
      if (position === before) throw new Setback('The server sent another range than was asked for');
    };
    const range = (): string | undefined => {
      isRange = this.#servesRanges;
      return isRange ? `${position - shift}-${end - shift - 1}` : undefined;
    };
    const { options } = this.head;
    const client = new HttpClient(url, {
      ...options,
      headersOrigin: options.headersOrigin ?? new URL(this.head.url).origin,
    });
    while (position < end) {
      await client.get({ ...how, range, consume }).catch((error) => {
        if (position < end) throw failureOfPart(url, error);
      });
    }
  }

  /**
   * Fails unless the answer is from this part. Returns as much of the body as it took to tell, or `undefined` for
   * what may be a range with the status of a whole file, as a file: URL gives.
   */
  async #check(answer: Answer, url: URL, isRange: boolean): Promise<Uint8Array | undefined> {
    const isWhole = answer.status === 200;
    let first: Uint8Array = new Uint8Array();
    for (let chunk; first.length < PART_SIGNATURE.length && (chunk = await answer.next());)
      first = first.length === 0 ? chunk : concat([first, chunk]);
    // Hosts of single-page apps send index.html for what they lack.
    const isPage = isWhole
      ? !equalBytes(first.subarray(0, PART_SIGNATURE.length), PART_SIGNATURE)
      : answer.status === 416 || /html/.test(answer.headers.get('Content-Type') ?? '');
    const size = isWhole ? (isCompressed(answer) ? NaN : lengthOf(answer)) : placeOf(answer).size;
    // Across origins the coding may be hidden, so a whole answer that is a part may have any length.
    const fits = isWhole ? !isPage : answer.status !== 416 && !(size >= 0 && size !== this.#fileSize);
    if (fits) return first;
    if (isPage && isWhole && isRange) return undefined;
    if (isPage) throw new VfsError('ENOENT', 'The server answered with another file.');
    throw wrongPart(displayUrl(url), this.part, size);
  }

  get #fileSize(): number {
    return PART_SIGNATURE.length + this.part.size;
  }
}

/** The parts beside the head that `client` fetches. */
export function remoteParts(client: HttpClient, parts: readonly Part[], headSize: number): Origin[] {
  const folder = new PartFolder(client);
  return placeParts(parts, headSize).map((part) => new RemotePart(client, folder, part));
}
