import { type FileSource, StorageSource } from '../../index.js';
import { hasCode } from '../failure.js';
import { innerSources } from '../../packager-ui/server/encryption.js';

/**
 * A ZIP opens without its password, and fails only when a file is read. This starts one file of each way of storing,
 * so that `ERR_VFS_SECRET` comes while it is still harmless to ask and to begin again.
 */
export async function trySecret(source: FileSource): Promise<void> {
  // Mods come from many hands, and the one secret of a command need not fit them.
  if ('mods' in source) return;
  for (const inner of innerSources(source)) await trySecret(inner);
  if (!(source instanceof StorageSource)) return;
  const { encrypted, listable, format } = source.info;
  if (!encrypted || !listable || format === 'jpak') return;
  const samples = new Map<string, string>();
  for (const path of source.getFiles('', { recurse: true })) {
    const { size, filters } = await source.details(path, { hash: false });
    if (size > 0) samples.set(filters.join(), path);
  }
  for (const path of samples.values()) {
    try {
      const file = source.open(path);
      await file.read(0, 1).finally(() => file.close());
    } catch (error) {
      // Any other fault is for the command itself to meet and report.
      if (hasCode(error, 'ERR_VFS_SECRET')) throw error;
    }
  }
}
