import type { ArchiveFormat } from '../lib/plugins/archive-format.js';

/** The built-in formats besides .jpak, in the order in which they are probed. */
export const foreignFormats: readonly ArchiveFormat[] = [];
