import { runtime } from '#runtime';
import { abortable, pause } from '../../lib/tasks/abortable.js';
import { VfsError, codeOf, messageOf } from '../../lib/errors.js';
import { displayUrl } from '../../lib/paths/location.js';
import type { CommonOptions } from '../../lib/plugins/plugin.js';
import { type RequestOptions, headersFor } from './http-options.js';

const FIRST_WAIT_MS = 200;
/** A server that asks for a longer wait is reported, since a read that hangs for minutes helps nobody. */
const LONGEST_WAIT_MS = 120_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A failure that another try may not meet. Once the tries are spent, it is the `cause` of the error. */
export class Setback extends Error {
  constructor(
    message: string,
    readonly wait = 0,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** A response with status 200, 206 or 416. */
export interface Answer {
  status: number;
  headers: Headers;
  /** Where redirects have led, if there were any. */
  movedTo?: string;
  /** The next piece of the body, or `undefined` at its end. What is left unread is cancelled. */
  next(): Promise<Uint8Array | undefined>;
}

/** One GET, with all its tries. */
export interface Exchange<T> {
  /** As in `0-99`. It is asked before each try, so that a broken download goes on where it stopped. */
  range?: () => string | undefined;
  signal?: AbortSignal;
  /** Asks the browser and the host to put other requests first. */
  isForLater?: boolean | undefined;
  consume(answer: Answer): Promise<T>;
}

/** Where a partial answer lies in the file. `size` is `NaN` where the server does not say. */
export function placeOf({ headers }: { headers: Headers }): { start?: number; end?: number; size: number } {
  const match = /(\d+)-(\d+)\/(\d*)/.exec(headers.get('Content-Range') ?? '');
  return match ? { start: +match[1], end: +match[2] + 1, size: parseInt(match[3]) } : { size: NaN };
}

/** The declared length of the body, or `NaN`. */
export function lengthOf({ headers }: { headers: Headers }): number {
  return parseInt(headers.get('Content-Length') ?? '');
}

/** Whether the body was compressed on its way. Object stores leave an empty coding, or that of the upload. */
export function isCompressed({ headers }: { headers: Headers }): boolean {
  return !/^(identity|aws-chunked)?$/i.test(headers.get('Content-Encoding') ?? '');
}

/** Some hosts send a range with status 200, or the whole file with 206. The length tells which it is. */
function statusOfRange(response: Response): number {
  const { start = NaN, end = NaN, size } = placeOf(response);
  const length = lengthOf(response);
  if (response.ok && length === end - start) return 206;
  return response.ok && length === size ? 200 : response.status;
}

/** The status with which a server refused, if that is what an error, or its cause, is about. */
export function statusOf(error: unknown): number | undefined {
  const cause = (error as Error | undefined)?.cause as { status?: number } | undefined;
  return cause ? (cause.status ?? statusOf(cause)) : undefined;
}

function refusal({ status, headers }: Response): Error {
  const what = `The server answered ${status}`;
  if (status === 404 || status === 410) return new VfsError('ENOENT', `${what}: there is no such file.`);
  if (status < 500 && status !== 408 && status !== 429)
    return new VfsError(
      'ERR_VFS_HTTP',
      `${what}. Check the URL and headers; a signed URL may have expired.`,
      { cause: { status } },
    );
  const asked = headers.get('Retry-After') ?? '';
  return new Setback(what, Number(asked) * 1000 || Date.parse(asked) - Date.now() || 0);
}

/** A URL that may be relative to the page or worker. */
export function absoluteUrl(url: string | URL): URL {
  try {
    const parsed = new URL(url, globalThis.document?.baseURI ?? globalThis.location?.href);
    if (!parsed.username && !parsed.password) return parsed;
  } catch {
    // Reported below, without the parts that may be secret.
  }
  throw new VfsError('EINVAL', 'The URL is not valid, or holds credentials, which belong in "headers".');
}

/** GETs one URL, with time-outs and retries. It adds no header but `Range`, so it causes no preflight. */
export class HttpClient {
  readonly url: string;
  /** Where redirects led when the URL first answered. Without any, it is the URL. */
  answeredAt: string | undefined;
  #ignoresRanges = false;
  #hasHadRange = false;

  constructor(
    url: string | URL,
    readonly options: CommonOptions & RequestOptions,
  ) {
    this.url = absoluteUrl(url).href;
    const { concurrency = 1, timeout = 1, retries = 0 } = options;
    if (!(concurrency >= 1 && timeout >= 1 && retries >= 0))
      throw new VfsError('EINVAL', '"concurrency" and "timeout" must be 1 or more, and "retries" 0 or more.');
  }

  /** Whether the latest range that was asked of the host came as the whole file. */
  get ignoresRanges(): boolean {
    return this.#ignoresRanges;
  }

  /** Is told how the host answered a request for a range. */
  noteAnswer({ isWhole }: { isWhole: boolean }): void {
    this.#ignoresRanges = isWhole;
  }

  get headers(): Record<string, string> {
    return headersFor(this.url, this.options);
  }

  async get<T>(exchange: Exchange<T>): Promise<T> {
    const { retries = 4 } = this.options;
    for (let failures = 0; ; failures++) {
      const range = exchange.range?.();
      try {
        return await this.#attempt(range, exchange);
      } catch (cause) {
        exchange.signal?.throwIfAborted();
        if (!(cause instanceof Setback)) throw cause;
        if (range !== exchange.range?.()) failures = 0;
        if (failures >= retries || cause.wait > LONGEST_WAIT_MS) {
          const advice = 'Check the connection, the server and, across origins, its CORS headers.';
          throw new VfsError('ERR_VFS_HTTP', `${cause.message}. ${advice}`, { cause });
        }
        const backOff = Math.min(10_000, FIRST_WAIT_MS * 2 ** failures) * (1 + Math.random() / 2);
        await pause(Math.max(cause.wait, backOff), exchange.signal);
      }
    }
  }

  /**
   * Chromium fails a range of a file that is stored compressed, as if the network were down. So if no range has come
   * yet, and one fails both before and after the host has answered for the whole file, that answer is taken.
   */
  async #request(range: string | undefined, signal: AbortSignal, isForLater?: boolean): Promise<Response> {
    const { headers } = this;
    // Only on Node can a redirect be looked at before it is followed.
    const guardsHeaders = runtime.platform !== 'web' && Object.keys(headers).length > 0;
    const send =
      this.options.fetch ?? (guardsHeaders ? (await import('./redirects.js')).fetchWithinOrigin : fetch);
    const ask = async (part?: string): Promise<Response> => {
      const response = await send(this.url, {
        headers: { ...headers, ...(part && { Range: `bytes=${part}` }) },
        // A browser's own cache makes ranges of one URL wait for each other, and may hold two versions of it.
        cache: 'no-store',
        ...(isForLater && { priority: 'low' }),
        signal,
      });
      if (part) this.#hasHadRange = true;
      return response;
    };
    try {
      return await ask(range);
    } catch (error) {
      if (!range || this.#hasHadRange || runtime.platform !== 'web') throw error;
    }
    const whole = await ask();
    const partial = await ask(range).catch(() => {});
    if (partial) whole.body?.cancel().catch(() => {});
    return partial ?? whole;
  }

  async #attempt<T>(range: string | undefined, { signal, isForLater, consume }: Exchange<T>): Promise<T> {
    signal?.throwIfAborted();
    const { timeout = 30_000 } = this.options;
    const stop = new AbortController();
    const abort = (): void => stop.abort(new Error(`no answer for ${timeout} ms`));
    const inTime = async <Result>(step: () => Promise<Result>): Promise<Result> => {
      const timer = setTimeout(abort, Math.min(timeout, LONGEST_TIMER_MS));
      try {
        return await abortable(step(), stop.signal);
      } catch (cause) {
        const reason = codeOf((cause as Error)?.cause) ?? messageOf(cause);
        const shown = reason.replaceAll(this.url, displayUrl(this.url));
        throw new Setback(`The request failed (${shown})`, 0, { cause });
      } finally {
        clearTimeout(timer);
      }
    };

    let body: ReadableStreamDefaultReader<Uint8Array> | undefined;
    signal?.addEventListener('abort', abort);
    try {
      const response = await inTime(() => this.#request(range, stop.signal, isForLater));
      body = response.body?.getReader();
      const status = range ? statusOfRange(response) : response.status;
      if (status !== 200 && !(range && (status === 206 || status === 416))) throw refusal(response);
      const next = async (): Promise<Uint8Array | undefined> => {
        const chunk = await inTime(async () => (await body?.read())?.value);
        this.options.onBytes?.(chunk?.length ?? 0);
        return chunk;
      };
      const movedTo = response.redirected ? response.url : undefined;
      this.answeredAt ??= movedTo ?? this.url;
      return await consume({ status, headers: response.headers, movedTo, next });
    } finally {
      signal?.removeEventListener('abort', abort);
      body?.cancel().catch(() => {});
    }
  }
}
