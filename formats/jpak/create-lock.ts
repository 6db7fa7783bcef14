import { digest } from '#digest';
import { createAes } from '../../filters/aes/aes-type.js';
import { Keys, PASSWORD_ROUNDS, type Secret, parseSecret } from '../../lib/secret.js';
import type { Lock } from './container.js';
import { CHECK_KEY, HEADER, INDEX_KEY, SECRET_KINDS, SIGNATURE, VERSION, withOwnChecksum } from './layout.js';

/** The header and keys of a new archive, with no feature flags. */
export async function createLock(given: Secret | undefined): Promise<Lock> {
  const secret = given === undefined ? undefined : parseSecret(given);
  const salt = secret ? digest.random(16) : new Uint8Array(16);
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
export function withFeatures({ header, keys, ownFilters }: Lock, features: number): Lock {
  return { header: withOwnChecksum(HEADER.write({ ...HEADER.read(header), features })), keys, ownFilters };
}
