// A site has one quota. What can be fetched again gives way to what cannot.
import type { FileSource } from '../file-source.js';
import { coreOf } from '../layers/core-of.js';
import { wraps } from '../layers/wrapping.js';

/** Removes about so many bytes, or all that it has, and says whether it removed any. */
export type GiveWay = (bytes: number) => Promise<boolean>;

const offers = /* @__PURE__ */ new Map<GiveWay, FileSource>();

/** Has `giveWay` called when another source finds the quota full. The offer ends when `store` is closed. */
export function offerRoom(store: FileSource, giveWay: GiveWay): void {
  offers.set(giveWay, store);
  coreOf(store).cleanUps.add(() => void offers.delete(giveWay));
}

function isStore(source: FileSource): boolean {
  const own = coreOf(source);
  const cores = [...offers.values()].flatMap((store) => coreOf(store).family());
  return cores.some((core) => core === own || wraps(core, own));
}

/** Whether room was made, so that a write is worth another try. A cache's own store gets none: it would wait for itself. */
export async function askForRoom(asker: FileSource, bytes: number): Promise<boolean> {
  if (isStore(asker)) return false;
  for (const giveWay of [...offers.keys()]) if (await giveWay(bytes).catch(() => false)) return true;
  return false;
}
