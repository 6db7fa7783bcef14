// Loaded on first use, so that a page without secrets never downloads what derives keys.
import { createAes } from '../../filters/aes/aes-type.js';
import { equalBytes } from '../../lib/bytes/bytes.js';
import { VfsError, corrupt } from '../../lib/errors.js';
import { enforceLimit } from '../../lib/limits.js';
import type { ArchiveContext } from '../../lib/plugins/archive-format.js';
import { Keys, type ParsedSecret, parseSecret } from '../../lib/secret.js';
import type { Lock } from './container.js';
import { CHECK_KEY, HEADER, INDEX_KEY } from './layout.js';

/** Checks the caller's secret against a sound header, which asks for one of this kind. */
export async function unlock(
  bytes: Uint8Array,
  kind: ParsedSecret['kind'],
  context: Pick<ArchiveContext, 'secret' | 'limits'>,
): Promise<Lock> {
  const header = HEADER.read(bytes);
  if (context.secret === undefined)
    throw new VfsError('ERR_VFS_SECRET', `It is encrypted. Give its ${kind} as the secret.`);
  const secret = parseSecret(context.secret);
  if (secret.kind !== kind) {
    throw new VfsError(
      'ERR_VFS_SECRET',
      `The secret is wrong: the archive needs a ${kind}, and this is a ${secret.kind}. A key is "hex:" and 64 digits.`,
    );
  }
  enforceLimit(context.limits, 'passwordRounds', header.rounds);
  if (kind === 'password' && header.rounds === 0)
    throw corrupt('The header asks for no rounds of stretching');
  const keys = new Keys(secret, header);
  if (!equalBytes((await keys.derive(CHECK_KEY)).subarray(0, header.keyCheck.length), header.keyCheck)) {
    throw new VfsError(
      'ERR_VFS_SECRET',
      `The ${kind} is wrong. Give the one that the archive was packed with.`,
    );
  }
  return { header: bytes, keys, ownFilters: [await createAes(await keys.derive(INDEX_KEY))] };
}
