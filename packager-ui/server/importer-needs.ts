import type { Plugin } from '../../index.js';
import { atlas } from '../../integrations/art/atlas.js';
import { loadPotpack, loadSharp } from '../../integrations/art/peers.js';
import { webp } from '../../integrations/art/webp.js';

const PEERS = new Map<unknown, (() => Promise<unknown>)[]>([
  [atlas, [loadSharp, loadPotpack]],
  [webp, [loadSharp]],
]);

/** For each importer that cannot run here, by id: what to install. */
export async function importerNeeds(plugins: readonly Plugin[] = []): Promise<Record<string, string>> {
  const needs: Record<string, string> = {};
  // Of two with one id, the earlier is the one that runs.
  for (const importer of plugins.flatMap(({ importers = [] }) => importers).reverse()) {
    delete needs[importer.id];
    for (const load of PEERS.get(importer) ?? [])
      await load().catch(({ message }) => (needs[importer.id] ??= message));
  }
  return needs;
}
