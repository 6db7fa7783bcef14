// Under a key, what would be random in an archive is derived, so that a clean build repeats the last one's bytes.
import { digest } from '#digest';
import { type Bytes, encodeText } from '../../lib/bytes/bytes.js';
import type { Keys } from '../../lib/secret.js';
import { BINDING_SIZE } from './layout.js';

/** The keys that stand in for chance. */
export interface Repeating {
  bindingKey: Bytes;
  nonceKey: Bytes;
}

export async function repeatingUnder(keys: Keys): Promise<Repeating> {
  return { bindingKey: await keys.derive('binding'), nonceKey: await keys.derive('nonce') };
}

/** The message is shorter than a salt, so it is never that of a derived key. */
export async function saltOf(key: Bytes): Promise<Bytes> {
  return (await digest.hmac(key, encodeText('jade-vfs salt'))).subarray(0, 16);
}

/** The binding of an encrypted blob. `name` must differ wherever the bytes do, or one blob's blocks would fit another. */
export async function secretBinding(repeating: Repeating | undefined, name: string): Promise<Bytes> {
  if (!repeating) return digest.random(BINDING_SIZE);
  return (await digest.hmac(repeating.bindingKey, encodeText(name))).slice(0, BINDING_SIZE);
}
