import type { Progress, Vfs } from 'jade-vfs';
import type { OpenVfsOptions } from './open-options.js';

/**
 * Has `onProgress` go once from 0 to `total`, which it reaches when the game is open. Each archive counts for itself, and
 * goes on to count later reads, whose total nobody knows yet.
 */
export async function withOpeningProgress(
  options: OpenVfsOptions,
  total: number,
  open: (options: OpenVfsOptions) => Promise<Vfs>,
): Promise<Vfs> {
  const { onProgress } = options;
  if (!onProgress) return open(options);
  const counts = new Map<string | undefined, number>();
  let isOpening = true;
  const count = ({ loaded, path }: Progress): void => {
    if (!isOpening) return;
    counts.set(path, Math.max(loaded, counts.get(path) ?? 0));
    const sum = [...counts.values()].reduce((all, one) => all + one);
    onProgress({ loaded: Math.min(sum, total - 1), total, path });
  };
  onProgress({ loaded: 0, total });
  const vfs = await open({ ...options, onProgress: count }).finally(() => (isOpening = false));
  onProgress({ loaded: total, total });
  return vfs;
}
