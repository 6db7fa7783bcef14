import { disk } from '#disk';
import { openUrl } from '#open-url';
import { isJpak } from '../../formats/jpak/container.js';
import { FEATURES, HEADER } from '../../formats/jpak/layout.js';
import { FileStream } from '../../io/disk/file-stream.js';
import { unlessMissing } from '../../io/disk/file-system.js';
import type { RequestOptions } from '../../io/http/http-options.js';
import type { Bytes } from '../../lib/bytes/bytes.js';
import { VfsError, codeOf, explain, quote } from '../../lib/errors.js';
import { enforceLimit, resolveLimits } from '../../lib/limits.js';
import { displayUrl, isRemote, lastPartOf } from '../../lib/paths/location.js';
import type { CommonOptions } from '../../lib/plugins/plugin.js';
import { BytesStream } from '../../lib/streams/bytes-stream.js';
import { type VirtualStream, withStream } from '../../lib/streams/virtual-stream.js';

type Options = CommonOptions & RequestOptions;

/** A file in the same folder. At a URL it gets the same query, which may hold a signature. */
function beside(head: string, name: string): string {
  if (!isRemote(head)) return disk.path.join(disk.path.dirname(head), name);
  return new URL(encodeURIComponent(name) + new URL(head).search, head).href;
}

/** A folder stands for the head in it that has the output's name. */
function headAt(location: string | URL, name: string): string {
  if (isRemote(location))
    return new URL(location).pathname.endsWith('/') ? beside(String(location), name) : String(location);
  const path = /^file:/.test(String(location)) ? disk.pathOfUrl(location) : String(location);
  return unlessMissing(() => disk.fs.statSync(path))?.isDirectory() ? disk.path.join(path, name) : path;
}

/** `undefined` if there is no such file. */
async function withFile<T>(
  location: string,
  options: Options,
  use: (file: VirtualStream) => Promise<T>,
): Promise<T | undefined> {
  let file: VirtualStream;
  try {
    file = isRemote(location) ? await openUrl(location, options) : new FileStream(disk.fs, location);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
  return withStream(file, () => use(file));
}

async function readHead(file: VirtualStream, options: Options): Promise<Bytes> {
  const header = await file.read(0, HEADER.size, options);
  if (header.length < HEADER.size || !isJpak(header))
    throw new VfsError('EINVAL', 'It is not a .jpak. Name the head of the published release, or its folder.');
  if (!(HEADER.read(header).features & FEATURES.parts))
    throw new VfsError(
      'EINVAL',
      'It is one file, and has no parts to build on. Leave "previous" out this once.',
    );
  enforceLimit(resolveLimits(options.limits), 'indexSize', file.size);
  return (await file.read(0, file.size, options)) as Bytes;
}

/** The release that the option `previous` names, in a folder or on a host. */
export class LiveRelease {
  private constructor(
    private readonly location: string,
    private readonly head: Bytes,
    private readonly options: Options,
  ) {}

  /** `undefined`, with a warning, if nothing is published yet. One command then serves for every release. */
  static async open(
    previous: string | URL,
    output: string,
    given: Options,
  ): Promise<LiveRelease | undefined> {
    const options = { ...given, onProgress: undefined };
    const location = headAt(previous, disk.path.basename(output));
    const head = await withFile(location, options, (file) => readHead(file, options)).catch((error) => {
      throw explain(error, `Cannot build on ${nameOf(location)}`, {}, options.signal);
    });
    if (head) return new LiveRelease(location, head, options);
    options.onWarning?.({
      message: `There is no previous release at ${nameOf(location)}, so every part is new.`,
    });
    return undefined;
  }

  /** In quotes, for messages. */
  get name(): string {
    return nameOf(this.location);
  }

  /** Otherwise the new head is another channel. */
  isNamedLike(head: string): boolean {
    const own = isRemote(this.location) ? lastPartOf(this.location) : disk.path.basename(this.location);
    return own === disk.path.basename(head);
  }

  openHead(): BytesStream {
    return new BytesStream(this.head);
  }

  /** Runs `use` on a part's file, unless that is missing. */
  withPart<T>(name: string, use: (file: VirtualStream) => Promise<T>): Promise<T | undefined> {
    return withFile(beside(this.location, name), this.options, use).catch((error) => {
      throw explain(error, `Cannot copy the part ${quote(name)} of ${this.name}`, {}, this.options.signal);
    });
  }
}

const nameOf = (location: string): string => quote(isRemote(location) ? displayUrl(location) : location);
