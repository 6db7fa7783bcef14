import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rename, rm, stat } from 'node:fs/promises';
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

/**
 * Runs `use` on a folder that holds what the last build left. The folder is taken by renaming it, so of two builds at
 * once one starts empty, and neither sees the other's files.
 */
export async function withLastBuild<T>(cache: string, use: (folder: string) => Promise<T>): Promise<T> {
  const [last, own] = [join(cache, 'last'), join(cache, `busy-${randomUUID()}`)];
  await mkdir(cache, { recursive: true });
  await sweep(cache);
  await rename(last, own).catch(() => mkdir(own));
  try {
    return await use(own);
  } finally {
    await rename(own, last).catch(() => rm(own, { recursive: true, force: true }));
  }
}
