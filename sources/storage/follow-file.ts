import { disk } from '#disk';
import { readExtension } from '../../formats/jpak/container.js';
import { JpakIndex } from '../../formats/jpak/jpak-index.js';
import { splitSections } from '../../formats/jpak/sections.js';
import { revisionsOf } from '../../formats/table/indexed-entry.js';
import type { Found } from '../../lib/found.js';
import { hashStream } from '../../lib/streams/hash-stream.js';
import { type FileStream, stampOf } from '../../io/disk/file-stream.js';
import { unlessMissing } from '../../io/disk/file-system.js';
import { watchPath } from '../../io/disk/watching/watch-path.js';
import { Debounce } from '../../lib/tasks/debounce.js';
import { SerialQueue } from '../../lib/tasks/serial-queue.js';
import type { OpenArchive } from './open-archive.js';
import type { Follow } from './storage-source.js';

/** A build that is copied over the old one arrives in pieces, so it is opened only after this much quiet. */
const QUIET_MS = 100;

/** By path, something that differs when a file's contents do. Empty if the archive can no longer be read. */
async function fingerprintsOf(archive: OpenArchive): Promise<Map<string, string>> {
  const { index } = archive;
  const fingerprints = new Map<string, string>();
  const visit = async (folder: Found): Promise<void> => {
    for (const found of index.listFolder(folder)) {
      if (found.type === 'directory') await visit(found);
      if (found.type !== 'file') continue;
      const mark =
        (await index.hashOf?.(found)) ??
        index.describe(found).checksum ??
        (await hashStream(archive.open(found)));
      fingerprints.set(found.path, `${found.size}:${mark}`);
    }
  };
  // A file without a fingerprint counts as changed, and its reader then learns what is wrong.
  await visit(index.lookUp('')!).catch(() => {});
  return fingerprints;
}

/** Whether `pull` wrote it. An archive whose end cannot be read is being overwritten in place, which `pull` never does. */
async function isInstalled({ host, index }: OpenArchive): Promise<boolean> {
  if (!(index instanceof JpakIndex)) return false;
  return readExtension(host, index.container.trailer, index)
    .then((extension) => splitSections(extension).has('from'))
    .catch(() => false);
}

/**
 * Follows the archive at a path. A build that cannot be opened is reported, and the last good one stays. A release
 * that `pull` installs is for the next start: the running game has the scripts of its own.
 */
export function followFile(path: string, reopen: () => Promise<OpenArchive>): Follow {
  return (current, swap, onError) => {
    let fingerprints = fingerprintsOf(current());
    const { stamp, changedAt } = current().host as FileStream;
    let tried = `${stamp}:${changedAt}`;
    const isPinned = isInstalled(current());
    const reloads = new SerialQueue();
    void reloads.run(() => fingerprints);

    const reload = async (): Promise<void> => {
      const stats = unlessMissing(() => disk.fs.statSync(path));
      const now = stats && `${stampOf(stats)}:${stats.ctimeMs}`;
      if (!now || now === tried || (await isPinned)) return;
      tried = now;
      const archive = await reopen();
      if (await isInstalled(archive)) return archive.letGo();
      const before = await fingerprints;
      const after = await (fingerprints = fingerprintsOf(archive));
      const revisions = new Map(revisionsOf.get(current().index));
      for (const file of new Set([...before.keys(), ...after.keys()])) {
        if (before.get(file) !== after.get(file)) revisions.set(file, (revisions.get(file) ?? 0) + 1);
      }
      revisionsOf.set(archive.index, revisions);
      swap(archive);
    };
    const catchUp = (): Promise<unknown> => reloads.run(reload).catch(onError);
    const catchUpSoon = new Debounce(catchUp, QUIET_MS);

    const stopWatching = watchPath(path, catchUpSoon.schedule, onError);
    // It may have been rebuilt since it was opened.
    catchUpSoon.schedule();
    return {
      catchUp,
      async stop() {
        stopWatching();
        catchUpSoon.cancel();
        await reloads.idle;
      },
    };
  };
}
