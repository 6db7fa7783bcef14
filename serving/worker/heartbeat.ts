// Keeps the Service Worker running while pages answer through it. The worker has the timer, since a hidden page's is slowed.
import { PING } from './worker-protocol.js';

const PERIOD_MS = 5000;
/** So many periods are still short of the minute after which Firefox stops a worker. */
const MOST_UNANSWERED = 9;

interface Page {
  postMessage(message: unknown): void;
}

/** Pings pages for as long as they have exchanges with the worker. */
export class Heartbeat {
  /** Each exchange's page, by the function that fails the exchange. */
  readonly #exchanges = new Map<() => void, Page>();
  #timer: ReturnType<typeof setInterval> | undefined;
  #unanswered = 0;

  /** Resolves to an error if the worker may soon be stopped, as when the page is frozen, unless `signal` is aborted first. */
  whenStopping(page: Page, signal: AbortSignal): Promise<Error> {
    return new Promise((resolve) => {
      const fail = (): void => resolve(new Error('The page that serves the file has stopped answering.'));
      this.#exchanges.set(fail, page);
      this.#timer ??= setInterval(() => this.#beat(), PERIOD_MS);
      this.heard();
      signal.addEventListener('abort', () => this.#exchanges.delete(fail));
    });
  }

  /** The worker has had an event, which gives it more time. */
  heard(): void {
    this.#unanswered = 0;
  }

  #beat(): void {
    if (this.#exchanges.size === 0) this.#timer = void clearInterval(this.#timer);
    else if (++this.#unanswered > MOST_UNANSWERED) this.#exchanges.forEach((_, fail) => fail());
    else this.#exchanges.forEach((page) => page.postMessage(PING));
  }
}
