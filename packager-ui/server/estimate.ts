import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { type CommonOptions, StorageSource, pack, pull } from '../../index.js';
import { typedPath } from './disk-browser.js';
import { packOptionsOf } from './pack-options.js';
import type { CallRequest, CallResult } from './protocol.js';
import type { Work } from './work.js';

/** What `pull` would fetch for a player of an older version, were the work built as asked. */
export async function estimate(
  work: Work,
  request: CallRequest<'estimate'>,
  job: CommonOptions,
): Promise<CallResult<'estimate'>> {
  await work.prepareToBuild(job.signal);
  const options = packOptionsOf(work, request, job);
  const { secret } = options;
  const older = typedPath(request.older);
  const folder = mkdtempSync(join(tmpdir(), 'jade-vfs-'));
  try {
    const installed = await work.inputs.using(older, async (source) => {
      const isAsInstalled =
        source instanceof StorageSource && source.info.format === 'jpak' && !/^https?:/i.test(older);
      if (isAsInstalled) return older;
      await pack(source, join(folder, 'installed.jpak'), { ...job, secret, filters: [], force: true });
      return join(folder, 'installed.jpak');
    });
    // The names of the parts are in the head, so its own name counts.
    const head = join(mkdtempSync(join(folder, 'site-')), basename(request.output));
    const { storedSize } = await pack(work.open.source, head, { ...options, release: options.release ?? 1 });
    const { downloaded } = await pull(head, installed, { ...job, secret, dryRun: true, force: true });
    return { downloaded, whole: storedSize };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
