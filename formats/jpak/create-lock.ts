import { digest } from '#digest';
import { createAes } from '../../filters/aes/aes-type.js';
import type { WriteJob } from '../../lib/plugins/archive-format.js';
import { Keys, PASSWORD_ROUNDS, type ParsedSecret, parseSecret } from '../../lib/secret.js';
import { areBuiltIn } from './chain-set.js';
import type { Lock } from './container.js';
import { CHECK_KEY, HEADER, INDEX_KEY, SECRET_KINDS, SIGNATURE, VERSION, withOwnChecksum } from './layout.js';
import { repeatingUnder, saltOf } from './repeating.js';

/** The header and keys that an archive is written with. An update has those of the archive before it. */
export async function lockFor(job: WriteJob, previous: Lock | undefined): Promise<Lock> {
  const secret = job.secret === undefined ? undefined : parseSecret(job.secret);
  if (!secret) return previous ?? createLock(secret, new Uint8Array(16));
  // A fixed salt would let one guess at a password serve for many archives. A plugin's filter may rely on chance.
  const chains = [...new Set(job.items.map(({ filters }) => filters))];
  if (secret.kind === 'password' || !chains.every((chain = []) => areBuiltIn(chain, job.plugins)))
    return previous ?? createLock(secret, digest.random(16));
  const { header, keys } = previous ?? (await createLock(secret, await saltOf(secret.bytes)));
  const repeating = await repeatingUnder(keys!);
  const ownFilters = [await createAes(await keys!.derive(INDEX_KEY), repeating.nonceKey)];
  return { header, keys, ownFilters, repeating };
}

/** It has no feature flags. */
async function createLock(secret: ParsedSecret | undefined, salt: Uint8Array): Promise<Lock> {
  const rounds = secret?.kind === 'password' ? PASSWORD_ROUNDS : 0;
  const keys = secret && new Keys(secret, { salt, rounds });
  const header = HEADER.write({
    signature: SIGNATURE,
    version: VERSION,
    secret: SECRET_KINDS.indexOf(secret?.kind),
    features: 0,
    rounds,
    salt,
    keyCheck: keys ? (await keys.derive(CHECK_KEY)).subarray(0, 16) : new Uint8Array(16),
    checksum: 0,
  });
  return {
    header: withOwnChecksum(header),
    keys,
    ownFilters: keys ? [await createAes(await keys.derive(INDEX_KEY))] : [],
  };
}

/** The same lock under other feature flags. */
export function withFeatures({ header, keys, ownFilters, repeating }: Lock, features: number): Lock {
  return {
    header: withOwnChecksum(HEADER.write({ ...HEADER.read(header), features })),
    keys,
    ownFilters,
    repeating,
  };
}
