import { digest } from '#digest';
import { ed25519 } from '#ed25519';
import { type Bytes, toHex } from '../../../lib/bytes/bytes.js';
import { fromHex } from '../../../lib/bytes/hex.js';
import { VfsError } from '../../../lib/errors.js';
import type { PublicKeys, SigningKeys } from '../../../lib/plugins/publishing.js';
import { PUBLIC, formatPublicKey } from './signer.js';

const SECRET = 'ed25519-secret:';

/** A new pair. The signing key stays with the publisher, and the public key goes into the game. */
export function generateSigningKeys(): SigningKeys {
  const seed = digest.random(32);
  return { signingKey: SECRET + toHex(seed), publicKey: formatPublicKey(ed25519.publicKeyOf(seed)) };
}

/** Messages never repeat a key, since it may be the secret one in the wrong place. */
function parseKey(key: unknown, prefix: string, what: string): Bytes {
  const text = typeof key === 'string' ? key.trim().toLowerCase() : '';
  if (text.startsWith(prefix) && /^[0-9a-f]{64}$/.test(text.slice(prefix.length)))
    return fromHex(text.slice(prefix.length));
  const mixUp = text.startsWith(prefix === PUBLIC ? SECRET : PUBLIC)
    ? 'This is the other key of the pair. '
    : '';
  throw new VfsError(
    'EINVAL',
    `A ${what} is "${prefix}" and 64 hexadecimal digits. ${mixUp}\`jade-vfs keygen --signing\` makes a pair.`,
  );
}

export const parseSigningKey = (key: string): Bytes => parseKey(key, SECRET, 'signing key');

/** Fails for what is no signing key. */
export const publicKeyOf = (signingKey: string): string =>
  formatPublicKey(ed25519.publicKeyOf(parseSigningKey(signingKey)));

export function parsePublicKeys(keys: PublicKeys): Bytes[] {
  const list = [keys].flat();
  // An empty list must not come to mean that anything goes.
  return (list.length > 0 ? list : ['']).map((key) => parseKey(key, PUBLIC, 'public key'));
}
