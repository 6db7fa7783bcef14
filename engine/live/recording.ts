import type { FileSource, ReadEvent } from '../../index.js';
import type { LiveRead, LiveReport } from './messages.js';

const MOST_READS = 5000;
const MOST_PATHS = 200_000;
const MOST_MISSING = 200;
/** Finding the nearest name looks at every name, so only a few are found for each report. */
const SUGGESTIONS_AT_ONCE = 2;

type News = Pick<LiveReport, 'reads' | 'dropped' | 'paths' | 'missing'>;

/** What a game has read and missed, until the Packager has been told. */
export class Recording {
  readonly #origin = performance.now();
  readonly #reads: LiveRead[] = [];
  #dropped = 0;
  /** When each was first asked for. */
  #paths = new Map<string, number>();
  readonly #missing = new Map<string, LiveReport['missing'][number]>();

  constructor(private readonly source: FileSource) {}

  read({ path, source, bytes, start, duration }: ReadEvent): void {
    if (this.#reads.length < MOST_READS)
      this.#reads.push([path, source.name, bytes, start - this.#origin, duration]);
    else this.#dropped++;
    if (!this.#paths.has(path) && this.#paths.size < MOST_PATHS) this.#paths.set(path, start);
  }

  miss(path: string): void {
    const known = this.#missing.get(path);
    if (known) known.times++;
    else if (this.#missing.size < MOST_MISSING) this.#missing.set(path, { path, times: 1 });
  }

  /** Finds what a few more of the missing paths may have meant. The source must be open. */
  suggest(): void {
    const unexplained = [...this.#missing.values()].filter((miss) => !('nearest' in miss));
    for (const miss of unexplained.slice(0, SUGGESTIONS_AT_ONCE))
      miss.nearest = this.source.suggest(miss.path);
  }

  /** What `send` fails to deliver is offered again next time. */
  async deliver<T>(send: (news: News) => Promise<T>): Promise<T> {
    const missing = [...this.#missing.values()];
    const [reads, dropped, firsts] = [[...this.#reads], this.#dropped, this.#paths];
    const paths = [...firsts].sort((a, b) => a[1] - b[1]).map(([path]) => path);
    this.#paths = new Map();
    try {
      const answer = await send({ reads, dropped, paths, missing });
      this.#reads.splice(0, reads.length);
      this.#dropped -= dropped;
      return answer;
    } catch (error) {
      this.#paths = new Map([...this.#paths, ...firsts]);
      throw error;
    }
  }
}
