import { equalBytes, concat } from '../../lib/bytes/bytes.js';
import { PART_SIGNATURE } from '../../lib/bytes/signatures.js';
import { VfsError, codeOf, explain, quote } from '../../lib/errors.js';
import { displayUrl } from '../../lib/paths/location.js';
import type { Part } from '../../lib/plugins/publishing.js';
import { type PlacedPart, missingPart, placeParts, wrongPart } from '../parts.js';
import type { Origin, Receiver } from './downloader.js';
import { type Answer, HttpClient, Setback, isCompressed, lengthOf, placeOf } from './http-client.js';
import { isPlaced } from './remote-file.js';

/** A part beside a head on a server. It never changes, so only its size is checked. */
class RemotePart implements Origin {
  readonly start: number;
  readonly end: number;
  readonly #url: URL;
  #servesRanges = true;

  /** A part is asked for with its head's query, which may hold a signature for the whole folder. */
  constructor(
    private readonly head: HttpClient,
    private readonly part: PlacedPart,
  ) {
    [this.start, this.end] = [part.start, part.end];
    this.#url = new URL(encodeURIComponent(part.name) + new URL(head.url).search, head.url);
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
    /** What turns an offset in the part's file into one in the archive. */
    const shift = this.start - PART_SIGNATURE.length;
    let position = start;
    const consume = async (answer: Answer): Promise<void> => {
      const isWhole = answer.status === 200;
      if (answer.status === 206 && !isPlaced(answer, end - position))
        return void (this.#servesRanges = false);
      const first = await this.#check(answer);
      this.head.noteAnswer({ isWhole });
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
    const range = (): string | undefined =>
      this.#servesRanges ? `${position - shift}-${end - shift - 1}` : undefined;
    const client = new HttpClient(this.#url, this.head.options);
    while (position < end) {
      await client.get({ range, signal, isForLater, consume }).catch((error) => {
        if (position === end) return;
        const shown = displayUrl(this.#url);
        if (codeOf(error) === 'ENOENT') throw missingPart(shown, error);
        throw codeOf(error) === 'ERR_VFS_HTTP'
          ? explain(error, `Cannot fetch the part ${quote(shown)}`)
          : error;
      });
    }
  }

  /** Fails unless the answer is from this part. Returns as much of the body as it took to tell. */
  async #check(answer: Answer): Promise<Uint8Array> {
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
    if (isPage) throw new VfsError('ENOENT', 'The server answered with another file.');
    throw wrongPart(displayUrl(this.#url), this.part, size);
  }

  get #fileSize(): number {
    return PART_SIGNATURE.length + this.part.size;
  }
}

/** The parts beside the head that `client` fetches. */
export function remoteParts(client: HttpClient, parts: readonly Part[], headSize: number): Origin[] {
  return placeParts(parts, headSize).map((part) => new RemotePart(client, part));
}
