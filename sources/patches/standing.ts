// Only a patch has a standing among the layers, so the code that works it out is loaded when one is opened.
import type { Stacking, Standing } from '../../lib/stacking.js';

let fit: typeof import('./fit.js') | undefined;

/** Must have resolved before a patch is mounted. */
export async function prepareForPatch(): Promise<void> {
  fit ??= await import('./fit.js');
}

export const standingOf = (archive: Stacking): Standing | undefined => fit?.standingOfArchive(archive);
