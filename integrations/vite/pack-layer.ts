// Packs one layer over its last build. A part that is kept is kept whole, with what no longer serves. So a ledger
// records every file that has lain in each part, and a part goes as soon as one of them has left the game.
import { mkdir, readFile, readdir, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import {
  type PackOptions,
  type PackResult,
  type VfsError,
  type WithCacheFolder,
  openStorage,
  pack,
} from '../../index.js';
import { filesByPart } from '../../packer/release-facts.js';
import type { ShippedLayer } from './game.js';

/** By the name of a part. */
type Ledger = Record<string, string[] | undefined>;

const LEDGER = 'parts.json';

/** `pack` stores the files of a missing part afresh. */
async function dropPartsOfRemovedFiles(folder: string, { view }: ShippedLayer): Promise<Ledger> {
  const ledger: Ledger = await readFile(join(folder, LEDGER), 'utf8')
    .then(JSON.parse)
    .catch(() => ({}));
  for (const name of (await readdir(folder)).filter((other) => other.endsWith('.bin'))) {
    if (ledger[name]?.every((path) => view.stat(path)?.type === 'file')) continue;
    await rm(join(folder, name));
    delete ledger[name];
  }
  return ledger;
}

async function update(
  layer: ShippedLayer,
  head: string,
  options: WithCacheFolder<PackOptions>,
): Promise<PackResult> {
  const folder = dirname(head);
  await mkdir(folder, { recursive: true });
  const old = await dropPartsOfRemovedFiles(folder, layer);
  const result = await pack(layer.files, head, { ...options, update: true });
  const { secret, plugins, limits } = options;
  const storage = await openStorage(head, { secret, plugins, limits });
  try {
    const ledger = [...filesByPart(storage)].map(([name, paths]) => [
      name,
      [...new Set([...(old[name] ?? []), ...paths])],
    ]);
    await writeFile(join(folder, LEDGER), JSON.stringify(Object.fromEntries(ledger)));
  } finally {
    await storage.close();
  }
  return result;
}

/** `folder` is the layer's own, and has its last build if there was one. The head takes its name. */
export async function packLayer(
  layer: ShippedLayer,
  folder: string,
  options: WithCacheFolder<PackOptions>,
): Promise<{ head: Uint8Array; parts: Map<string, Uint8Array>; result: PackResult }> {
  const head = join(folder, `${basename(folder)}.jpak`);
  const result = await update(layer, head, options).catch(async (error: VfsError) => {
    if (error.code !== 'ERR_VFS_SECRET') throw error;
    // The last build had another secret.
    await rm(folder, { recursive: true });
    return update(layer, head, options);
  });
  const parts = new Map<string, Uint8Array>();
  for (const name of result.parts ?? []) parts.set(name, await readFile(join(folder, name)));
  return { head: await readFile(head), parts, result };
}
