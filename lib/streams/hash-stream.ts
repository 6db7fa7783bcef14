import { digest } from '#digest';
import type { Bytes } from '../bytes/bytes.js';
import { type ReadOptions, type VirtualStream, chunksOf, withStream } from './virtual-stream.js';

/** The SHA-256 of a stream in hexadecimal. It is read in bounded memory, shown to `onChunk` on the way, and closed. */
export function hashStream(
  stream: VirtualStream,
  options?: ReadOptions,
  onChunk?: (chunk: Bytes) => Promise<void> | void,
): Promise<string> {
  return withStream(stream, async () => {
    const hasher = await digest.createSha256();
    for await (const chunk of chunksOf(stream, options)) {
      hasher.update(chunk);
      await onChunk?.(chunk);
    }
    return hasher.finish();
  });
}
