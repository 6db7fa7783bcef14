import type { ArchiveFormat, IndexedTable } from '../../lib/plugins/archive-format.js';
import { JpakIndex } from './jpak-index.js';

/** The package's own format. Its writer is loaded on first use. */
export const jpakFormat: ArchiveFormat = {
  id: 'jpak',
  label: 'Jade storage',

  async probe(archive, context): Promise<IndexedTable | undefined> {
    const index = await JpakIndex.open(archive, context);
    return index && { entries: [], index };
  },

  writer: {
    features: ['secret', 'filters', 'order', 'update', 'patch'],
    write: async (job) => (await import('./jpak-writer.js')).writeJpak(job),
  },
};
