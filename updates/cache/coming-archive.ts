// One archive's share of an update: its next version, got ready in the cache beside the one that is open.
import { JpakIndex } from '../../formats/jpak/jpak-index.js';
import { HttpClient } from '../../io/http/http-client.js';
import { downloadSize, prefetch } from '../../io/http/prefetch.js';
import { type Span, spanOf } from '../../lib/bytes/spans.js';
import { VfsError, quote } from '../../lib/errors.js';
import { displayUrl } from '../../lib/paths/location.js';
import { abortable } from '../../lib/tasks/abortable.js';
import { SerialQueue } from '../../lib/tasks/serial-queue.js';
import { OpenArchive } from '../../sources/storage/open-archive.js';
import type { RemoteArchive } from '../../sources/storage/remote-archive.js';
import { type Plan, deltaRangesOf } from '../plan.js';
import type { CacheState } from './cache-state.js';
import { openStocks } from './cached-stocks.js';
import { CachedUrl, type Copy } from './cached-url.js';
import { CachedVersion } from './cached-version.js';
import { pathedFiles } from './files-to-update.js';
import { type Visit, hasEnd, visitOf, visitServer } from './open-cached.js';
import { type NewVersion, keepPlanned, planTakeOver, refuseStranger } from './take-over.js';

/** Where the next version is, and what the player needs of it. */
export interface Successor extends RemoteArchive {
  readonly cache: CacheState;
  /** Absent for a layer that the new release adds. */
  readonly open: { readonly archive: OpenArchive; readonly copy: Copy } | undefined;
  /** Picks files by what the player holds at this moment. */
  needs(): (path: string) => boolean;
}

/** A version as it was found. `id` is the cache's name for it. */
type Found = Pick<JpakIndex, 'release' | 'contentId'> & { id: string; bytes: number };

function missingSpans({ index, version }: NewVersion, plan: Plan, needs: (path: string) => boolean): Span[] {
  const made = new Set(plan.reuses.flatMap(({ wanted }) => wanted.files.map(({ number }) => number)));
  const files = pathedFiles(index).filter(
    (file) => needs(file.path) && !made.has(file.number) && !version.holds(index, file),
  );
  return [...files.map((file) => index.rangeOf(file)), ...deltaRangesOf(plan)].map(spanOf);
}

/** Runs a step of an update after those that have begun, on what the store holds by then. */
function inTurn<T>(
  successor: Successor,
  signal: AbortSignal | undefined,
  step: (client: HttpClient) => Promise<T>,
): Promise<T> {
  const { cache, url, open, options } = successor;
  if (!cache.updating.has(url)) cache.updating.set(url, new SerialQueue());
  const queue = cache.updating.get(url)!;
  const turn = abortable(queue.idle, signal);
  const done = queue.run(async () => {
    signal?.throwIfAborted();
    await open?.copy.file.saved();
    await cache.ledger.refresh();
    open?.copy.file.catchUp();
    // The game's own loading bar is not for this.
    return step(new HttpClient(url, { ...options, signal, onProgress: undefined }));
  });
  return turn.then(() => done);
}

async function withVersion<T>(
  { context: opening, url }: Successor,
  visit: Visit,
  client: HttpClient,
  use: (next: NewVersion) => Promise<T>,
): Promise<T> {
  const context = { ...opening, signal: client.options.signal };
  const version = new CachedVersion(client, visit.copy, visit.remote, { isFrugal: true });
  const { index, data } = await version.probe((host) => OpenArchive.probe(host, context, () => {}));
  try {
    if (!(index instanceof JpakIndex))
      throw new VfsError('ERR_VFS_UNSUPPORTED', `${quote(displayUrl(url))} is no longer a .jpak.`);
    return await version.withoutReadAhead(() => use({ index, version, visit, context }));
  } finally {
    await data.close();
  }
}

export class ComingArchive {
  /** What the open version held when the last download that finished began. */
  #downloadedFor: string | undefined;

  private constructor(
    private readonly successor: Successor,
    readonly found: Found,
  ) {}

  /** `undefined` if the server has what is open. */
  static find(successor: Successor, signal?: AbortSignal): Promise<ComingArchive | undefined> {
    return inTurn(successor, signal, (client) => ComingArchive.#find(successor, client));
  }

  static async #find(successor: Successor, client: HttpClient): Promise<ComingArchive | undefined> {
    const visit = await visitServer(await CachedUrl.read(successor.cache, client), client);
    const { archive, copy } = successor.open ?? {};
    if (visit.copy.id === copy?.id) return undefined;
    return withVersion(successor, visit, client, async (next) => {
      const { release, contentId } = next.index;
      const isSame = contentId === archive?.index.contentId && release === archive.index.release;
      if (isSame && visit.url.series === undefined) return undefined;
      const stocks = await openStocks(visit, client, next.context, copy);
      const earlier = stocks.previous ?? (visit.url.series === undefined ? stocks.open : undefined);
      if (earlier) await refuseStranger(next, earlier);
      const missing = missingSpans(next, await planTakeOver(next, stocks), successor.needs());
      const bytes = downloadSize(next.version.stream.downloader, missing);
      return new ComingArchive(successor, { id: visit.copy.id, release, contentId, bytes });
    });
  }

  /** `onProgress` gets how much of `found.bytes` is done. */
  download(signal: AbortSignal | undefined, onProgress: (loaded: number) => void): Promise<void> {
    return inTurn(this.successor, signal, async (client) => {
      const held = this.successor.open?.copy.file.names.join() ?? '';
      let visit = await this.#visit(client);
      if (held === this.#downloadedFor && (visit.url.isDownloaded || visit.url.isSettled)) return;
      // A second round fetches the file of a delta that failed, and makes up for another tab that got in the way.
      if (!(await this.#round(visit, client, onProgress, true))) {
        visit = await this.#visit(client);
        if (!(await this.#round(visit, client, onProgress, false))) throw this.#noRoom();
      }
      this.#downloadedFor = held;
    });
  }

  apply(): Promise<void> {
    return inTurn(this.successor, undefined, async (client) => {
      const url = await CachedUrl.read(this.successor.cache, client);
      if (url.latest()?.id !== this.found.id) throw this.#replaced();
      if (!(await url.settle())) throw this.#noRoom();
    });
  }

  discard(): Promise<void> {
    return inTurn(this.successor, undefined, async (client) => {
      const url = await CachedUrl.read(this.successor.cache, client);
      this.#downloadedFor = undefined;
      if (url.latest()?.id === this.found.id) await url.discard();
    });
  }

  /** The server is asked only if the cache no longer has the version that was found. */
  async #visit(client: HttpClient): Promise<Visit> {
    const url = await CachedUrl.read(this.successor.cache, client);
    const latest = url.latest();
    if (latest?.id === this.found.id && hasEnd(latest)) return visitOf(url, latest, client);
    this.#downloadedFor = undefined;
    return visitServer(url, client);
  }

  /** Resolves to whether the download is certain to be complete. */
  #round(
    visit: Visit,
    client: HttpClient,
    report: (loaded: number) => void,
    usesDeltas: boolean,
  ): Promise<boolean> {
    const { successor, found } = this;
    return withVersion(successor, visit, client, async (next) => {
      if (next.index.contentId !== found.contentId || next.index.release !== found.release)
        throw this.#replaced();
      found.id = visit.copy.id;
      const { downloader } = next.version.stream;
      const stocks = await openStocks(visit, client, next.context, successor.open?.copy);
      const whole = await planTakeOver(next, stocks);
      const plan = { ...whole, reuses: whole.reuses.filter(({ delta }) => usesDeltas || !delta) };
      const missing = missingSpans(next, plan, successor.needs());
      const left = downloadSize(downloader, missing);
      // To make room, the cache must not drop what the player starts with until the update is applied.
      const names = [successor.open?.copy, stocks.previous?.copy, stocks.own?.copy, visit.copy].flatMap(
        (copy) => copy?.file.names ?? [],
      );
      if (!visit.url.ledger.renew(names, left)) throw this.#noRoom();
      const isWhole = await prefetch(downloader, missing, {
        signal: next.context.signal,
        onProgress: ({ loaded, total }) =>
          report(found.bytes - Math.round(left * (1 - loaded / (total || 1)))),
      });
      const hasDeltas = plan.reuses.some(({ delta }) => delta);
      if (!isWhole) throw this.#noRoom();
      return (
        (await keepPlanned(next, plan, stocks, (kept) => visit.url.stage(kept, !hasDeltas))) && !hasDeltas
      );
    });
  }

  #replaced(): VfsError {
    const path = displayUrl(this.successor.url);
    return new VfsError(
      'ERR_VFS_CHANGED',
      `${quote(path)} has been replaced again. Check for an update anew.`,
      { path },
    );
  }

  #noRoom(): VfsError {
    const path = displayUrl(this.successor.url);
    const advice = 'Evict some files, or raise "maxBytes".';
    return new VfsError(
      'ENOSPC',
      `The cache cannot hold the update of ${quote(path)} beside the open release. ${advice}`,
      { path },
    );
  }
}
