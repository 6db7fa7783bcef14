import { zlib } from '#zlib';
import type { ArchiveIndex } from '../../formats/archive-index.js';
import type { Found } from '../../lib/found.js';
import type { ByteRange, PreloadOptions } from '../../lib/streams/virtual-stream.js';
import type { HostStream } from './open-archive.js';

/** Which files of an archive are preloaded. Files may share bytes, and those stay until the last is unloaded. */
export class ArchivePreloads {
  /** By path. The host knows a preload by this very object. */
  readonly #ranges = new Map<string, ByteRange>();

  constructor(
    private readonly host: HostStream,
    private readonly index: ArchiveIndex,
  ) {}

  async preload(files: readonly Found[], options: PreloadOptions): Promise<void> {
    await zlib.prepareSync?.();
    if (!this.host.preload) return;
    for (;;) {
      const rangesNow = (): ByteRange[] => files.flatMap((file) => this.#rangeOf(file) ?? []);
      const ranges = rangesNow();
      try {
        return await this.host.preload(ranges, options);
      } catch (error) {
        // A cache that turns out to have lost a file gives it another place.
        if (options.signal?.aborted || rangesNow().every((range, at) => range === ranges[at])) throw error;
      }
    }
  }

  unload(files: readonly Found[]): void {
    this.host.unload?.(files.flatMap(({ path }) => this.#ranges.get(path) ?? []));
    for (const { path } of files) this.#ranges.delete(path);
  }

  #rangeOf(file: Found): ByteRange | undefined {
    const [known, range] = [this.#ranges.get(file.path), this.index.rangeOf(file)];
    if (!range || known?.offset === range.offset) return known;
    this.#ranges.set(file.path, range);
    return range;
  }
}
