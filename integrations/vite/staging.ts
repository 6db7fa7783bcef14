import { mkdir, mkdtemp, readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';

/** No build takes this long, so such a folder is of one that was killed. */
const ABANDONED_MS = 3 * 60 * 60 * 1000;

async function sweep(folder: string): Promise<void> {
  for (const name of (await readdir(folder)).filter((other) => other.startsWith('busy-'))) {
    const stats = await stat(join(folder, name)).catch(() => undefined);
    if (stats && Date.now() - stats.ctimeMs > ABANDONED_MS)
      await rm(join(folder, name), { recursive: true, force: true });
  }
}

/** Runs `use` on an empty folder in `cache`, so that a build holds nothing of an earlier one, and then removes it. */
export async function withStaging<T>(cache: string, use: (folder: string) => Promise<T>): Promise<T> {
  await mkdir(cache, { recursive: true });
  await sweep(cache);
  const folder = await mkdtemp(join(cache, 'busy-'));
  try {
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true }).catch(() => {});
  }
}
