import { type Bytes, allocate } from '../../lib/bytes/bytes.js';
import { type ReadOptions, type VirtualStream, lengthOfRead } from '../../lib/streams/virtual-stream.js';
import { type Answer, type HttpClient, placeOf } from '../../io/http/http-client.js';
import { collect } from '../../io/http/remote-file.js';
import { type Version, changed, isSameVersion, versionOf } from '../../io/http/version.js';

/** A file of the development server, one request a read. All reads come from the version that the first one met. */
export class ServedStream implements VirtualStream {
  readonly isRemote = true;
  private readonly version: Version;

  constructor(
    private readonly client: HttpClient,
    readonly size: number,
  ) {
    this.version = { size };
  }

  async read(offset = 0, length?: number, { signal }: ReadOptions = {}): Promise<Bytes> {
    const count = lengthOfRead(this.size, offset, length);
    if (count === 0) return allocate(0);
    const consume = (answer: Answer): Promise<Bytes> => {
      const seen = versionOf(answer, placeOf(answer).size);
      if (answer.status !== 206 || !isSameVersion(this.version, seen)) throw changed();
      this.version.tag = seen.tag;
      return collect(answer);
    };
    return this.client.get({ range: () => `${offset}-${offset + count - 1}`, signal, consume });
  }

  async close(): Promise<void> {}
}
