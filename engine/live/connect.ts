import { type FileSource, VfsError } from '../../index.js';
import { checkOptions } from '../../lib/check-options.js';
import { plainPathOf, superviseReads } from '../../lib/services/supervise-reads.js';
import { SerialQueue } from '../../lib/tasks/serial-queue.js';
import { assertSource } from '../assert-source.js';
import { graphsOn } from './held-assets.js';
import { LayerSwitches } from './layer-switches.js';
import type { LiveOrders, LiveReport } from './messages.js';
import { ReadGate } from './read-gate.js';
import { Recording } from './recording.js';

const REPORT_EVERY_MS = 150;
const RETRY_EVERY_MS = 2000;
const PATIENCE_MS = 5000;
const MOST_ASSETS = 2000;
const MOST_WAITING = 20;
const ON_THIS_MACHINE = /^http:\/\/(127\.0\.0\.1|localhost|\[::1\]):\d+\/\w+\/live$/;

class Connection {
  readonly #game = Math.random().toString(36).slice(2);
  readonly #gate = new ReadGate(() => this.#notice());
  readonly #recording: Recording;
  readonly #switches: LayerSwitches;
  readonly #stops: (() => void)[];
  #timer: ReturnType<typeof setTimeout> | undefined;
  readonly #exchanges = new SerialQueue();
  #isLost = false;
  #hasNews = false;
  #ending: Promise<void> | undefined;

  constructor(
    private readonly source: FileSource,
    private readonly address: string,
    private readonly onError: (error: unknown) => void,
  ) {
    this.#recording = new Recording(source);
    this.#switches = new LayerSwitches(source);
    graphsOn.set(source, new Set());
    this.#stops = [
      source.onRead((event) => (this.#recording.read(event), this.#notice())),
      superviseReads(source, {
        hold: (path, signal) => this.#gate.pass(path, signal),
        onMissing: (path) => (this.#recording.miss(path), this.#notice()),
        onClose: this.end,
      }),
      () => graphsOn.delete(source),
    ];
  }

  /** Reports, obeys, and arranges to do so again. It never rejects. */
  exchange(): Promise<void> {
    return this.#exchanges.run(async () => {
      clearTimeout(this.#timer);
      this.#hasNews = false;
      try {
        if (!this.#ending) this.#recording.suggest();
        const orders = await this.#recording.deliver((news) => this.#post(news));
        this.#isLost = false;
        if (!this.#ending) this.#obey(orders);
      } catch (cause) {
        this.#letGo();
        const message = 'The Storage Packager does not answer. The game goes on without it.';
        if (!this.#isLost && !this.#ending) this.onError(new VfsError('ERR_VFS_HTTP', message, { cause }));
        this.#isLost = true;
      }
      if (this.#ending) return;
      this.#timer = setTimeout(() => this.exchange(), this.#isLost ? RETRY_EVERY_MS : REPORT_EVERY_MS);
      this.#timer.unref?.();
      if (this.#hasNews || this.#gate.waiting.length > 0) this.#notice();
    });
  }

  readonly end = (): Promise<void> => {
    if (this.#ending) return this.#ending;
    this.#letGo();
    this.#recording.suggest();
    this.#stops.forEach((stop) => stop());
    clearTimeout(this.#timer);
    return (this.#ending = this.#isLost ? Promise.resolve() : this.exchange());
  };

  /** Node waits for the next report only if there is something to tell, or a read is held. */
  #notice(): void {
    this.#hasNews = true;
    if (!this.#isLost) this.#timer?.ref?.();
  }

  /** The Packager knows no defined paths, so each is named as the file that it is. */
  #heldAssets(): LiveReport['assets'] {
    const held = [...(graphsOn.get(this.source) ?? [])].flatMap((graph) => graph.held());
    return held.slice(0, MOST_ASSETS).map((asset) => ({ ...asset, path: this.#plainPathOf(asset.path) }));
  }

  #plainPathOf(path: string): string {
    try {
      return (path.includes(':') && plainPathOf(this.source, path)) || path;
    } catch {
      // The last report is made while the source closes.
      return path;
    }
  }

  async #post(news: Partial<LiveReport>): Promise<LiveOrders> {
    const { waiting } = this.#gate;
    const report = {
      ...news,
      game: this.#game,
      name: this.source.name,
      assets: this.#heldAssets(),
      layers: this.#switches.layers,
      waiting: waiting.slice(0, MOST_WAITING),
      waitingCount: waiting.length,
    };
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const response = await fetch(this.address, { method: 'POST', body: JSON.stringify(report), signal });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  }

  #obey({ hold, steps, switches }: LiveOrders): void {
    this.#gate.set(hold, steps);
    for (const [id, isOn] of switches) this.#guarded(() => this.#switches.set(id, isOn));
  }

  #letGo(): void {
    this.#gate.set(false);
    this.#guarded(() => this.#switches.restore());
  }

  #guarded(step: () => void): void {
    try {
      step();
    } catch (error) {
      this.onError(error);
    }
  }
}

/**
 * Shows a source's reads in the Live view of the Storage Packager, which gives the `address`. Without one it does
 * nothing. Call it before making `Assets`. Gives a function that disconnects, as closing the source does too.
 */
export async function connectToPackager(
  source: FileSource,
  address: string | undefined,
  options: { onError?: (error: unknown) => void } = {},
): Promise<() => Promise<void>> {
  assertSource(source, 'connectToPackager');
  checkOptions(options, 'connectToPackager');
  const { onError = (error) => console.warn((error as Error).message) } = options;
  if (!address?.trim()) return async () => {};
  if (!ON_THIS_MACHINE.test(address.trim()))
    throw new VfsError(
      'EINVAL',
      'That is not an address from the Live view of a Storage Packager on this machine.',
    );
  if (graphsOn.has(source))
    throw new VfsError('EINVAL', 'This source is connected to a Storage Packager already.');
  const connection = new Connection(source, address.trim(), onError);
  await connection.exchange();
  return connection.end;
}
