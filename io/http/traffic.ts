// Reads go before what is fetched for later. All the archives on one host share its line and its few connections.
import { Gate } from '../../lib/tasks/gate.js';

/** A browser opens six connections to a host. The others stay free for reads. */
const MOST_IN_BACKGROUND = 4;

interface Host {
  readonly background: Gate;
  readonly reads: Set<Promise<unknown>>;
}

const hosts = /* @__PURE__ */ new Map<string, Host>();

/** Says when each request of one archive may start. */
export class Traffic {
  readonly #host: Host;
  readonly #all: Gate;
  readonly #background: Gate;

  constructor(url: string, concurrency = 6) {
    const { origin } = new URL(url);
    if (!hosts.has(origin)) hosts.set(origin, { background: new Gate(MOST_IN_BACKGROUND), reads: new Set() });
    this.#host = hosts.get(origin)!;
    this.#all = new Gate(concurrency);
    this.#background = new Gate(Math.max(1, concurrency - 1));
  }

  forRead(request: () => Promise<void>): Promise<void> {
    const { reads } = this.#host;
    const running = this.#all.run(request).finally(() => reads.delete(running));
    reads.add(running);
    return running;
  }

  /** It waits for the reads that are under way, and not for later ones, which could otherwise put it off for ever. */
  forLater(request: () => Promise<void>): Promise<void> {
    const { background, reads } = this.#host;
    return this.#background.run(() =>
      background.run(async () => {
        await Promise.allSettled(reads);
        await this.#all.run(request);
      }),
    );
  }
}
