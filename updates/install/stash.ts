// What a pull has fetched waits in a hidden folder beside the archive, from which a later one goes on.
import { disk } from '#disk';
import { digest } from '#digest';
import { unlessMissing } from '../../io/disk/file-system.js';
import { writeFailure } from '../../io/disk/write-failure.js';
import { CacheLedger, type CacheStore } from '../cache/cache-ledger.js';
import { CachedFile } from '../cache/cached-file.js';
import type { Bytes } from '../../lib/bytes/bytes.js';
import { messageOf, quote } from '../../lib/errors.js';
import type { CommonOptions } from '../../lib/plugins/plugin.js';

const folderOf = (path: string): string =>
  disk.path.join(disk.path.dirname(path), `.${disk.path.basename(path)}.pull`);

/** Nothing is synced: each item has a checksum, and one that a crash has spoilt is fetched again. */
function storeIn(folder: string): CacheStore {
  const { fs } = disk;
  const pathOf = (name: string): string => disk.path.join(folder, name);
  return {
    list: () =>
      (unlessMissing(() => fs.readdirSync(folder)) ?? []).map((name) => ({
        name,
        type: 'file',
        size: fs.statSync(pathOf(name)).size,
      })),
    readFile: async (name) => new Uint8Array(await fs.promises.readFile(pathOf(name))),
    async writeFile(name, bytes) {
      try {
        await fs.promises.mkdir(folder, { recursive: true });
        await fs.promises.writeFile(pathOf(name), bytes);
      } catch (error) {
        await fs.promises.rm(pathOf(name), { force: true }).catch(() => {});
        throw writeFailure(error, folder);
      }
    },
    remove: (name) => fs.promises.unlink(pathOf(name)),
  };
}

/** What has been fetched of one build for the archive at `path`. What was fetched of others is dropped. */
export async function openStash(
  path: string,
  identity: Bytes,
  onFailure: (error: unknown) => void,
): Promise<CachedFile> {
  const ledger = new CacheLedger(storeIn(folderOf(path)), Infinity);
  const prefix = `${(await digest.sha256(identity)).slice(0, 32)}.`;
  await ledger.remove(ledger.list('').flatMap(({ name }) => (name.startsWith(prefix) ? [] : name)));
  return new CachedFile(ledger, prefix, onFailure);
}

/** It never fails: the pull is done, or has its own failure. */
export function removeStash(path: string, { onWarning }: CommonOptions): Promise<void> {
  const folder = folderOf(path);
  return disk.fs.promises.rm(folder, { recursive: true, force: true }).catch((cause) =>
    onWarning?.({
      message: `The downloads in ${quote(folder)} cannot be deleted: ${messageOf(cause)}`,
      cause,
    }),
  );
}
