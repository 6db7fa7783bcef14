import { type ReadOptions, type VirtualStream, chunksOf, withStream } from './virtual-stream.js';

/** Reads a stream to its end in bounded memory, so that all its checks run, and closes it. */
export function drain(
  stream: VirtualStream,
  options?: ReadOptions,
  onChunk?: (chunk: Uint8Array) => Promise<void> | void,
): Promise<void> {
  return withStream(stream, async () => {
    for await (const chunk of chunksOf(stream, options)) await onChunk?.(chunk);
  });
}
