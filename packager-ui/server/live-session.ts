import { randomBytes, randomUUID } from 'node:crypto';
import type { LiveOrders, LiveReport } from '../../engine/live/messages.js';
import { type LiveCommand, type LiveRead, type LiveRun, type LiveView, MOST_READS } from './live-protocol.js';
import { keyOf } from './listed-paths.js';

const MOST_PATHS = 500_000;
const MOST_SLOWEST = 50;
const MOST_GAMES = 100;
/** A browser lets a tab that is out of sight report only once a second. */
const SILENCE_MS = 3000;
const NO_ORDERS: LiveOrders = { hold: false, steps: 0, switches: [] };

/** What one run of a game has reported. */
class Run {
  readonly #id = randomUUID();
  #reads: LiveRead[] = [];
  #slowest: LiveRead[] = [];
  readonly #totals = { next: 0, dropped: 0, bytes: 0 };
  #heardAt = Date.now();

  /** How often each path had been missed when the user cleared. A game counts from its start. */
  readonly #cleared: Map<string, number>;

  constructor(
    public latest: LiveReport,
    cleared: LiveReport['missing'] = [],
  ) {
    this.#cleared = new Map(cleared.map(({ path, times }) => [path, times]));
  }

  get isConnected(): boolean {
    return Date.now() - this.#heardAt < SILENCE_MS;
  }

  add({ reads, dropped, ...rest }: LiveReport): void {
    this.latest = { ...rest, reads: [], dropped: 0, paths: [] };
    this.#heardAt = Date.now();
    if (reads.length === 0) return;
    this.#reads = [...this.#reads, ...reads].slice(-MOST_READS);
    this.#slowest = [...this.#slowest, ...reads].sort((a, b) => b[4] - a[4]).slice(0, MOST_SLOWEST);
    this.#totals.next += reads.length;
    this.#totals.dropped += dropped;
    for (const [, , bytes] of reads) this.#totals.bytes += bytes;
  }

  view(game: string | undefined, from = 0): LiveRun {
    const { name, assets, layers, waiting, waitingCount } = this.latest;
    const missing = this.latest.missing
      .map((miss) => ({ ...miss, times: miss.times - (this.#cleared.get(miss.path) ?? 0) }))
      .filter(({ times }) => times > 0);
    const lacking = this.#totals.next - (game === this.#id ? from : 0);
    return {
      ...{ name, missing, assets, layers, waiting, waitingCount, ...this.#totals },
      game: this.#id,
      isConnected: this.isConnected,
      reads: lacking > 0 ? this.#reads.slice(-lacking) : [],
      slowest: this.#slowest,
    };
  }
}

/** What running games have told the Packager, and what the user has ordered. The game that began last is shown. */
export class LiveSession {
  /** Lets a game report, and nothing else. */
  readonly token = randomBytes(16).toString('hex');
  /** The keys of the files that any run has read, in the order of first use. */
  readonly read = new Set<string>();
  /** It outlasts a run, so that a game can be held from its first read. */
  isHolding = false;
  #steps = 0;
  readonly #switches = new Map<string, boolean>();
  #run: Run | undefined;
  #games: string[] = [];

  report(report: LiveReport): LiveOrders {
    const { game, paths } = report;
    for (const path of paths) if (this.read.size < MOST_PATHS) this.read.add(keyOf(path.replace(/^\//, '')));
    if (game !== this.#run?.latest.game) {
      if (this.#games.includes(game) && this.#run?.isConnected) return NO_ORDERS;
      this.#games = [...this.#games, game].slice(-MOST_GAMES);
      this.#run = new Run(report);
      this.#takeOrders();
    }
    this.#run!.add(report);
    return this.#takeOrders();
  }

  command({ hold, step, layer, clear }: LiveCommand): void {
    this.isHolding = hold ?? this.isHolding;
    if (step) this.#steps++;
    if (layer) this.#switches.set(...layer);
    if (!clear) return;
    this.read.clear();
    this.#run = this.#run?.isConnected ? new Run(this.#run.latest, this.#run.latest.missing) : undefined;
  }

  view(game: string | undefined, from: number | undefined): LiveView {
    return { run: this.#run?.view(game, from), files: this.read.size };
  }

  #takeOrders(): LiveOrders {
    const orders = { hold: this.isHolding, steps: this.#steps, switches: [...this.#switches] };
    this.#steps = 0;
    this.#switches.clear();
    return orders;
  }
}
