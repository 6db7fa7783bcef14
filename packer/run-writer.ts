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
import type { LiveRelease } from '../updates/publish/live-release.js';

interface Run {
  update: boolean | undefined;
  /** Its parts lie beside the output by now. */
  live: LiveRelease | undefined;
  beforeCommit(): Promise<void> | undefined;
}

/** Gives a writer its output, and the archive to build on. The output is committed if all goes well. */
export function runWriter(
  writer: NonNullable<ArchiveFormat['writer']>,
  job: Omit<PublishJob, 'output' | 'previous'>,
  to: PackOutput,
  { update, live, beforeCommit }: Run,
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
    const own = update && !live ? lookAtOutput(to, () => new FileStream(disk.fs, path!)) : undefined;
    const previous = live?.openHead() ?? own;
    let withParts: VirtualStream | undefined;
    const joinParts: ArchiveContext['joinParts'] = async (parts) =>
      (withParts = new DiskParts(previous!, disk.path.dirname(path!), parts));
    try {
      const buildsOn =
        previous && writer.publishes
          ? await (
              await import('../updates/publish/previous-build.js')
            ).PreviousBuild.open(previous, { ...job, joinParts }, live?.name)
          : undefined;
      const whole: PublishJob & Updating = { ...job, output, previous, buildsOn };
      const written = await writer.write(whole);
      signal?.throwIfAborted();
      // A large blob is checked in one pass and copied in the next.
      if (own?.isOverwritten) {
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
