// The client of `jade-vfs serve`. docs/contributing.md describes what the two say to each other.
import { abortable, pause } from '../../lib/tasks/abortable.js';
import { type Bytes, concat, decodeText } from '../../lib/bytes/bytes.js';
import { VfsError, explain, quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import type { Found } from '../../lib/found.js';
import { Gate } from '../../lib/tasks/gate.js';
import { displayUrl } from '../../lib/paths/location.js';
import { cleanPath, joinPath, parsePath } from '../../lib/paths/path.js';
import type { CommonOptions } from '../../lib/plugins/plugin.js';
import { BytesStream } from '../../lib/streams/bytes-stream.js';
import type { PreloadOptions, ReadOptions, VirtualStream } from '../../lib/streams/virtual-stream.js';
import { type Answer, HttpClient, Setback, absoluteUrl } from '../../io/http/http-client.js';
import type { RequestOptions } from '../../io/http/http-options.js';
import { collect } from '../../io/http/remote-file.js';
import { NameTreeSource } from '../memory/name-tree-source.js';
import { preloadEach } from '../memory/preload-each.js';
import { ServedStream } from './served-stream.js';

const RECONNECT_MS = 1000;
/** An unlisted folder for the defined paths that are not one plain folder on the server. */
const VIEWS = '.jade-vfs-defined';

/** For `openDevServer`. */
export interface DevServerOptions extends CommonOptions, RequestOptions {
  /** Default: the name of what is served. */
  name?: string;
}

/** One name, as a page is told of it. */
export interface Description {
  path: string;
  type: 'file' | 'directory' | 'deleted' | 'gone';
  size?: number;
  modified?: number;
  version?: string;
}

/** A listing, which has a `name`, or the changes since. */
interface Message {
  name?: string;
  definedPaths?: Record<string, string | null>;
  entries: Description[];
}

interface ServedEntry extends Found {
  /** Its path on the server, which may go through a defined path. */
  readonly remote?: string;
  /** It was removed, whereas a patch's deletion mark stays and hides the path in lower layers. */
  readonly isGone?: boolean;
  bytes?: Bytes;
}

function parseMessage(bytes: Uint8Array): Message {
  try {
    const message = JSON.parse(decodeText(bytes));
    if (message.protocol === 1) return message;
  } catch {
    // Reported below, like any other wrong answer.
  }
  throw new VfsError('ERR_VFS_UNSUPPORTED', 'What answers there is not "jade-vfs serve". Check the port.');
}

async function* linesOf(answer: Answer): AsyncGenerator<Uint8Array> {
  let parts: Uint8Array[] = [];
  for (let chunk; (chunk = await answer.next());) {
    for (let end; (end = chunk.indexOf(10)) >= 0; chunk = chunk.subarray(end + 1), parts = [])
      yield concat([...parts, chunk.subarray(0, end)]);
    parts.push(chunk);
  }
}

/** What `jade-vfs serve` serves. Its names are those of the moment of opening, and follow the server while watched. */
class DevServerSource extends NameTreeSource<ServedEntry> {
  readonly #root: URL;
  readonly #options: DevServerOptions;
  readonly #gate: Gate;

  constructor(root: URL, listing: Message, options: DevServerOptions) {
    super({ name: options.name, defaultName: listing.name, location: displayUrl(root) });
    this.#root = root;
    this.#options = options;
    this.#gate = new Gate(options.concurrency ?? 6);
    this.#apply(listing, listing.entries.map(toEntry));
  }

  protected override listFolder(folder: ServedEntry): ServedEntry[] {
    return super.listFolder(folder).filter(({ path }) => path !== VIEWS);
  }

  protected openFound(file: ServedEntry): VirtualStream {
    return file.bytes ? new BytesStream(file.bytes) : new ServedStream(this.#clientOf(file), file.size!);
  }

  /** Whatever the file holds now, so that an edit since the listing is no error. */
  protected override async readFound(file: ServedEntry, { signal }: ReadOptions = {}): Promise<Bytes> {
    if (file.bytes) return file.bytes.slice();
    const reading = this.#gate.run(() => this.#clientOf(file).get({ signal, consume: collect }));
    return abortable(reading, signal);
  }

  protected override preloadFound(files: ServedEntry[], options: PreloadOptions): Promise<void> {
    return preloadEach(files, (file) => this.readFound(file, options), options);
  }

  protected override unloadFound(files: ServedEntry[]): void {
    for (const file of files) file.bytes = undefined;
  }

  protected override downloadSizeFound(files: ServedEntry[]): number {
    return files.reduce((sum, { bytes, size }) => sum + (bytes ? 0 : size!), 0);
  }

  protected override startWatching(onError: (error: unknown) => void): () => void {
    const stop = new AbortController();
    this.#follow(stop.signal, onError).catch((error) => stop.signal.aborted || onError(error));
    return () => stop.abort();
  }

  /** Every connection begins with a listing, so nothing is missed while the server restarts. */
  async #follow(signal: AbortSignal, onError: (error: unknown) => void): Promise<void> {
    const settings = { ...this.#options, retries: 0, timeout: Infinity };
    const client = new HttpClient(new URL('?jade-vfs=watch', this.#root), settings);
    let isReported = false;
    const consume = async (answer: Answer): Promise<void> => {
      for await (const line of linesOf(answer)) {
        isReported = false;
        const message = parseMessage(line);
        const entries = await Promise.all(
          message.entries.map((entry) => this.#successor(toEntry(entry), signal)),
        );
        signal.throwIfAborted();
        this.#apply(message, entries);
      }
      throw new Setback('The server has stopped');
    };
    for (; ; await pause(RECONNECT_MS, signal)) {
      await client.get({ signal, consume }).catch((error) => {
        signal.throwIfAborted();
        if (!isReported) onError(explain(error, `Cannot watch ${quote(this.name)} for now`));
        isReported = true;
      });
    }
  }

  /** A preloaded file is loaded again before its change is told, so that a listener can read it synchronously. */
  async #successor(entry: ServedEntry, signal: AbortSignal): Promise<ServedEntry> {
    const old = this.names.get(entry.path);
    if (!old?.bytes || entry.type !== 'file') return entry;
    if (old.version === entry.version) return old;
    // If that fails the file is gone again, which the next message says.
    return { ...entry, bytes: await this.readFound(entry, { signal }).catch(() => undefined) };
  }

  #apply({ name, definedPaths = {} }: Message, entries: ServedEntry[]): void {
    const isListing = name !== undefined;
    if (isListing) for (const { path } of this.names.list('')) this.names.delete(path);
    for (const entry of entries) {
      if (entry.isGone) this.names.delete(entry.path);
      else this.names.set(entry);
    }
    for (const [defined, folder] of Object.entries(definedPaths))
      this.definePath(defined, `/${folder ?? joinPath(VIEWS, defined)}`);
    for (const { path } of isListing ? [{ path: '' }] : entries) this.changed(path);
  }

  #clientOf({ remote }: ServedEntry): HttpClient {
    const path = remote!.split('/').map(encodeURIComponent).join('/');
    return new HttpClient(new URL(`./${path}`, this.#root), this.#options);
  }
}

function toEntry({ path: remote, type, size, modified, version }: Message['entries'][number]): ServedEntry {
  const { defined, path } = parsePath(remote);
  return {
    path: defined === undefined ? path : cleanPath(`${VIEWS}/${defined}/${path}`),
    type: type === 'gone' ? 'deleted' : type,
    isGone: type === 'gone',
    modified: modified === undefined ? undefined : new Date(modified),
    remote,
    size,
    version,
  };
}

/** A server that is not running is `ENOENT`, so that an `Optional` source falls away outside development. */
export async function openDevServer(url: string | URL, options: DevServerOptions): Promise<FileSource> {
  const { signal } = options;
  try {
    const root = absoluteUrl(url);
    if (!root.pathname.endsWith('/')) root.pathname += '/';
    const client = new HttpClient(new URL('?jade-vfs=list', root), {
      ...options,
      retries: options.retries ?? 0,
    });
    const listing = await client.get({ signal, consume: collect }).catch((error) => {
      // Only a failed connection has a cause of its own; a status such as 500 comes from a server that runs.
      if (!(error?.cause instanceof Setback && error.cause.cause)) throw error;
      const advice = 'Start "jade-vfs serve"; a page that is not on localhost needs its --allow-origin.';
      throw new VfsError('ENOENT', `Nothing answers there. ${advice}`, { cause: error });
    });
    return new DevServerSource(root, parseMessage(listing), options);
  } catch (error) {
    throw explain(error, `Cannot open the development server at ${quote(displayUrl(url))}`, {}, signal);
  }
}
