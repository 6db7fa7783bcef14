import { zlib } from '#zlib';
import type { Bytes } from '../../lib/bytes/bytes.js';
import type { PreloadOptions } from '../../lib/streams/virtual-stream.js';

/** `preload` for a source that loads whole files: each gets its `bytes`, unless it has them. */
export async function preloadEach<File extends { readonly size?: number; bytes?: Bytes }>(
  files: readonly File[],
  load: (file: File) => Promise<Bytes>,
  { signal, onProgress }: PreloadOptions,
): Promise<void> {
  const missing = files.filter((file) => !file.bytes);
  const total = missing.reduce((sum, file) => sum + file.size!, 0);
  let loaded = 0;
  onProgress?.({ loaded, total });
  const preload = async (file: File): Promise<void> => {
    file.bytes = await load(file);
    signal?.throwIfAborted();
    loaded += file.size!;
    onProgress?.({ loaded, total });
  };
  await Promise.all([zlib.prepareSync?.(), ...missing.map(preload)]);
}
