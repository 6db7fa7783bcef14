import { disk } from '#disk';
import { openUrl } from '#open-url';
import { runtime } from '#runtime';
import type { Bytes } from '../lib/bytes/bytes.js';
import { VfsError, quote } from '../lib/errors.js';
import { type Limits, enforceLimit } from '../lib/limits.js';
import { displayUrl, isRemote } from '../lib/paths/location.js';
import type { CommonOptions } from '../lib/plugins/plugin.js';
import { type VirtualStream, withStream } from '../lib/streams/virtual-stream.js';
import { FileStream } from '../io/disk/file-stream.js';
import { absolutePath, unlessMissing } from '../io/disk/file-system.js';
import type { HttpOptions } from '../sources/storage/url-cache.js';
import { nearestPath, resolveWrittenPath } from './written-path.js';

const SCHEME = /^[a-z][a-z\d+.-]*:/i;

function openOnDisk(path: string): VirtualStream {
  const stats = unlessMissing(() => disk.fs.statSync(path));
  if (stats?.isFile()) return new FileStream(disk.fs, path);
  if (stats?.isDirectory()) throw new VfsError('EISDIR', 'It is a folder. Name the XML file.');
  if (stats) throw new VfsError('EINVAL', 'It is not a regular file.');
  const nearest = nearestPath(path);
  throw new VfsError('ENOENT', `There is no such file.${nearest ? ` Did you mean ${quote(nearest)}?` : ''}`);
}

function parseUrl(text: string, base: string | undefined): URL {
  try {
    return new URL(text, base);
  } catch {
    throw new VfsError(
      'EINVAL',
      `${quote(displayUrl(text))} is not a URL, and cannot be made into one here.`,
    );
  }
}

/** Where a configuration is, and so what its paths mean. */
export class Origin {
  readonly isRemote: boolean;
  /** For messages. */
  readonly file: string;
  /** A path or a URL. */
  private readonly absolute: string;

  constructor(
    location: string | URL,
    private readonly limits: Limits,
    private readonly onPath?: (path: string) => void,
  ) {
    const page = globalThis.document?.baseURI ?? globalThis.location?.href;
    this.isRemote = isRemote(location);
    this.absolute = this.isRemote ? parseUrl(String(location), page).href : absolutePath(location);
    if (this.isRemote) this.file = displayUrl(location);
    else this.file = /^file:/i.test(String(location)) ? this.absolute : String(location);
  }

  /** The scheme, host and port that it comes from, or `undefined` on a disk. */
  get host(): string | undefined {
    return this.isRemote ? new URL(this.absolute).origin : undefined;
  }

  async read(options: CommonOptions & HttpOptions): Promise<Bytes> {
    const stream = this.isRemote
      ? await (options.cache?.openFile(this.absolute, options) ?? openUrl(this.absolute, options))
      : openOnDisk(this.absolute);
    return withStream(stream, () => {
      enforceLimit(this.limits, 'configSize', stream.size);
      return stream.read(0, stream.size, { signal: options.signal });
    });
  }

  /** An absolute path or URL. A remote configuration gets URLs only, and never one of a local file. */
  resolve(written: string): string {
    if (!this.isRemote) {
      if (isRemote(written)) return written;
      enforceLimit(this.limits, 'pathLength', written.length);
      const path = resolveWrittenPath(disk.path.dirname(this.absolute), written);
      this.onPath?.(path);
      return path;
    }
    // A relative path names the same file as it would on disk, except that it may have a query.
    const escaped = SCHEME.test(written)
      ? written
      : written.replace(/#|%(?![\da-f]{2})/gi, encodeURIComponent);
    const url = parseUrl(escaped.replaceAll('\\', '/'), this.absolute);
    const isOwnScheme = runtime.platform === 'web' && this.absolute.startsWith(url.protocol);
    if (isOwnScheme || /^(https?|blob|data):$/.test(url.protocol)) return url.href;
    throw new VfsError('EINVAL', `A configuration at a URL cannot name the local file ${quote(written)}.`);
  }
}
