import { type CommonOptions, type PackOptions, type Secret, VfsError } from '../../index.js';
import { settingsOf } from './build-settings.js';
import { featuresOf } from './chains.js';
import { lockAt } from './losses.js';
import type { BuildRequest } from './protocol.js';
import { readKey } from './signing-keys.js';
import type { Work } from './work.js';

/** `known` is what an empty password stands for. */
export function secretOf(
  request: { encrypt: boolean; secret?: string },
  known: Secret | undefined,
): Secret | undefined {
  if (!request.encrypt) return undefined;
  const secret = request.secret || known;
  if (secret === undefined) throw new VfsError('ERR_VFS_SECRET', 'Type a password, or turn encryption off.');
  return secret;
}

/** What `pack` is given for the work, as far as the format has use for it. A build and its trial share it. */
export async function packOptionsOf(
  work: Work,
  request: BuildRequest,
  job: CommonOptions,
): Promise<PackOptions> {
  const { output, format, partSize, keep, release, previous, keyFile } = settingsOf(request);
  const features = featuresOf(format, job.plugins);
  const { filters, rules, order, id } = work.project;
  const secret = secretOf(request, work.nextSecret ?? work.inputs.typedFor(output) ?? work.secret);
  // Under a new password nothing of the old archive can be kept.
  const isLockedAlike = (await lockAt(work, output, secret)) === (request.encrypt ? 'same' : 'none');
  return {
    ...job,
    ...{ partSize, keep, release, previous },
    ...(format === 'jpak' && { id }),
    format,
    secrets: work.inputs.secretsInUse,
    secret,
    // With it, the rules see the number of a release that has the old password.
    inputSecret: work.inputs.secretFor(output),
    update: features.includes('update') && isLockedAlike && !previous,
    ...(keyFile && { signingKey: readKey(keyFile) }),
    ...(features.includes('filters') && { filters, rules }),
    ...(features.includes('order') && { order }),
  };
}
