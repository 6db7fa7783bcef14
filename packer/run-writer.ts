import { disk } from '#disk';
import type { Updating } from '../formats/jpak/previous-archive.js';
import type { PublishJob } from '../formats/jpak/publish-job.js';
import { DiskParts } from '../io/disk/disk-parts.js';
import { FileStream } from '../io/disk/file-stream.js';
import { VfsError } from '../lib/errors.js';
import type { ArchiveContext, ArchiveFormat, WriteSummary } from '../lib/plugins/archive-format.js';
import { type OutputStream, type VirtualStream, withOutput } from '../lib/streams/virtual-stream.js';
import { abortable } from '../lib/tasks/abortable.js';
import {
  type PackOutput,
  cannotWrite,
  createOutput,
  lookAtOutput,
  outputPath,
} from '../updates/archive-output.js';

/** Gives a writer its output, and for an update the archive that is there. The output is committed if all goes well. */
export function runWriter(
  writer: NonNullable<ArchiveFormat['writer']>,
  job: Omit<PublishJob, 'output' | 'previous'>,
  to: PackOutput,
  { update, beforeCommit }: { update: boolean | undefined; beforeCommit(): Promise<void> | undefined },
): Promise<WriteSummary & { storedSize: number }> {
  const { signal } = job;
  const path = outputPath(to);
  const target = path === undefined ? (to as OutputStream) : createOutput(path, String(to));
  let storedSize = 0;
  const output: OutputStream = {
    write(chunk) {
      storedSize += chunk.length;
      // A caller's output may be waiting for a reader that never comes.
      return abortable(Promise.resolve(target.write(chunk)), signal);
    },
    close: async () => {},
    abort: async () => {},
  };
  return withOutput(target, async () => {
    const previous = update ? lookAtOutput(to, () => new FileStream(disk.fs, path!)) : undefined;
    let withParts: VirtualStream | undefined;
    const joinParts: ArchiveContext['joinParts'] = async (parts) =>
      (withParts = new DiskParts(previous!, disk.path.dirname(path!), parts));
    try {
      const buildsOn =
        previous && writer.publishes
          ? await (
              await import('../updates/publish/previous-build.js')
            ).PreviousBuild.open(previous, { ...job, joinParts })
          : undefined;
      const whole: PublishJob & Updating = { ...job, output, previous, buildsOn };
      const written = await writer.write(whole);
      signal?.throwIfAborted();
      // A large blob is checked in one pass and copied in the next.
      if (previous?.isOverwritten) {
        cannotWrite(
          String(to),
          new VfsError('ERR_VFS_CHANGED', 'It was written to during the update. Try again.'),
        );
      }
      await beforeCommit();
      return { ...written, storedSize };
    } finally {
      await (withParts ?? previous)?.close();
    }
  });
}
