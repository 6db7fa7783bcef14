// The .jpak archive, written front to back:
//
//   header | a blob for each file | hashes | index | extension | trailer
//
// The trailer says where the index is, and the index where each blob is. Specified in docs/format.md.
import type { ArchiveFormat } from '../../lib/plugins/archive-format.js';
import type { IndexedTable } from '../archive-index.js';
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
    publishes: true,
    write: async (job) => (await import('./jpak-writer.js')).writeJpak(job),
  },
};
