import { type Answer, HttpClient } from '../../io/http/http-client.js';
import { RemoteFile, collect } from '../../io/http/remote-file.js';
import { versionOf } from '../../io/http/version.js';
import { refuseWebPage } from '../../io/http/web-page.js';
import { type Bytes, concat, equalBytes } from '../../lib/bytes/bytes.js';
import type { OpenStorageOptions } from '../../sources/storage/open-storage.js';
import { IDENTITY, identityOf } from './identity.js';

function identityOfRemote(remote: RemoteFile, signal = new AbortController().signal): Promise<Bytes> {
  const read = async (offset = 0): Promise<Bytes> => {
    const chunks: Uint8Array[] = [];
    await remote.download(offset, remote.end, (chunk) => chunks.push(chunk), signal);
    return concat(chunks);
  };
  return identityOf({ size: remote.end, read }, { signal });
}

/** The build that a URL has when it is first asked. Later steps of an update stay with it, and do not ask again. */
export class RemoteHead {
  readonly client: HttpClient;
  #file: RemoteFile | undefined;
  #identity: Bytes | undefined;
  readonly #options: OpenStorageOptions;

  constructor(url: string | URL, options: OpenStorageOptions) {
    this.#options = { ...options, onProgress: undefined };
    this.client = new HttpClient(url, this.#options);
  }

  /** Whether it is the build with this identity. That takes one request, for the file's last bytes. */
  async is(identity: Uint8Array, signal: AbortSignal | undefined): Promise<boolean> {
    if (identity.length !== IDENTITY.size) return false;
    const { size, trailer } = IDENTITY.read(identity);
    const consume = async (answer: Answer): Promise<boolean> => {
      if (answer.status === 200) await this.#keepWhole(answer);
      return answer.status === 206 && equalBytes(await collect(answer), trailer);
    };
    // The range asks for one byte too many, which only a longer file has.
    const range = (): string => `${size - trailer.length}-${size}`;
    if (!this.#file && (await this.client.get({ range, signal, consume }))) return true;
    return this.#file !== undefined && equalBytes((await this.open(signal)).identity, identity);
  }

  async open(signal: AbortSignal | undefined): Promise<{ file: RemoteFile; identity: Bytes }> {
    // `RemoteFile.open` takes its signal from the client, which outlives the call that made it.
    this.#options.signal = signal;
    const file = (this.#file ??= await RemoteFile.open(this.client));
    return { file, identity: (this.#identity ??= await identityOfRemote(file, signal)) };
  }

  async #keepWhole(answer: Answer): Promise<void> {
    this.client.noteAnswer({ isWhole: true });
    const bytes = await collect(answer);
    refuseWebPage(this.client, answer, bytes, false);
    this.#file = new RemoteFile(this.client, versionOf(answer, bytes.length), bytes);
  }

  /** After bytes that failed a check, which may have been these. */
  forget(): void {
    this.#file = this.#identity = undefined;
  }
}
