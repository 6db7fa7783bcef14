import type { ArchiveFormat } from '../lib/plugins/archive-format.js';

// This list is in every bundle, so a format's code is loaded only when an archive may be of that format.

const zip: ArchiveFormat = {
  id: 'zip',
  label: 'ZIP',
  async probe(archive, context) {
    const place = await (await import('./zip/find-directory.js')).findDirectory(archive, context);
    return place && (await import('./zip/zip-table.js')).readZipTable(archive, place, context);
  },
};

/** The built-in formats besides .jpak, in the order in which they are probed. ZIP is last: anything may precede one. */
export const foreignFormats: readonly ArchiveFormat[] = [zip];
