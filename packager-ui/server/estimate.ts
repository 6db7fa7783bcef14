// What can be told of a release before it is built.
import { constants, existsSync } from 'node:fs';
import { copyFile, mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import {
  type CommonOptions,
  type FileSource,
  MemorySource,
  StorageSource,
  openStorage,
  pack,
} from '../../index.js';
import { successorAt } from '../../packer/releases/replacing.js';
import { type UpdateCost, costOfUpdate } from '../../updates/update-cost.js';
import { settingsOf } from './build-settings.js';
import { typedPath } from './disk-browser.js';
import { lockAt } from './losses.js';
import { openOlder, packWithDeltas } from './older-versions.js';
import { packOptionsOf } from './pack-options.js';
import type { CallRequest, CallResult } from './protocol.js';
import { partsOf } from './upload.js';
import type { Work } from './work.js';

/** The build keeps what it can of the last one, so a trial must start from a copy of that. */
async function copyOutput(output: string, folder: string): Promise<void> {
  for (const path of existsSync(output) ? [output, ...(await partsOf(output))] : [])
    await copyFile(path, join(folder, basename(path)), constants.COPYFILE_FICLONE);
}

/** Anything but a .jpak is packed at `scratch` first, as its players would have it. */
async function costFrom(
  older: FileSource,
  newer: StorageSource,
  scratch: string,
  job: CommonOptions,
): Promise<UpdateCost> {
  const { signal } = job;
  if (older instanceof StorageSource && older.info.format === 'jpak')
    return costOfUpdate(older, newer, { signal });
  await pack(older, scratch, { ...job, filters: [], force: true });
  await using installed = await openStorage(scratch, job);
  return await costOfUpdate(installed, newer, { signal });
}

/** What `pull` would fetch for a player of an older version, were the work built as asked. */
export async function estimate(
  work: Work,
  request: CallRequest<'estimate'>,
  job: CommonOptions,
): Promise<CallResult<'estimate'>> {
  await work.prepareToBuild(job.signal);
  const { output, deltaFrom } = settingsOf(request);
  const options = await packOptionsOf(work, request, job);
  const { secret } = options;
  const olderPath = typedPath(request.older);
  await using older = await openOlder(work.inputs, olderPath, secret);
  const folder = await mkdtemp(join(tmpdir(), 'jade-vfs-'));
  try {
    // The names of the parts are in the head, so its own name counts.
    const head = join(folder, 'site', basename(output));
    await mkdir(dirname(head));
    await copyOutput(output, dirname(head));
    const trial = {
      ...options,
      release: options.release ?? (options.signingKey ? 1 : undefined),
      force: true,
    };
    const { storedSize } = await packWithDeltas(work, head, deltaFrom, trial);
    await using newer = await openStorage(head, { ...job, secret });
    // A game that has the new password can read nothing that it installed under the old one.
    const held = (await lockAt(work, olderPath, secret)) === 'other' ? new MemorySource() : older;
    return { ...(await costFrom(held, newer, join(folder, 'installed.jpak'), job)), whole: storedSize };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** The number to offer: the one after that of the release which a build would replace, or the project's if it is higher. */
export async function nextRelease(
  work: Work,
  request: CallRequest<'nextRelease'>,
  job: CommonOptions,
): Promise<CallResult<'nextRelease'>> {
  const { output, previous, keyFile } = settingsOf(request);
  const secret = work.nextSecret ?? work.inputs.typedFor(output) ?? work.secret;
  const { release } = await successorAt(output, work.open.source, { ...job, secret, previous });
  const own = work.project.release;
  if (release !== undefined) return { release: Math.max(release, own ?? 0) };
  if (!keyFile) return { release: own };
  // Where a password hides the last number, a signed build finds it by itself.
  const mayBeHidden = previous ? work.project.encrypt : (await lockAt(work, output, secret)) === 'other';
  return mayBeHidden ? {} : { release: own ?? 1 };
}
