import { aes } from '#aes';
import type { Cipher } from '../../lib/platform/contracts.js';
import {
  Keys,
  LOOSE_FILES,
  type ParsedSecret,
  type Secret,
  filterPurpose,
  keyMessage,
  parseSecret,
} from '../../lib/secret.js';
import type { FilterCapabilities } from '../block/capabilities.js';
import { AES_CAPABILITIES, AesBlocks } from './aes-blocks.js';

/**
 * AES-256-GCM for loose files. It derives the same key as `<Filter Type="AES">` does from the same secret.
 * A password is stretched once, on first use; if that is a synchronous read, it blocks meanwhile.
 */
export class AesFilter extends AesBlocks {
  static override readonly capabilities: FilterCapabilities = AES_CAPABILITIES;

  readonly #secret: ParsedSecret;
  #cipher: Cipher | undefined;
  #deriving: Promise<Cipher> | undefined;

  constructor(secret: Secret) {
    super();
    this.#secret = parseSecret(secret);
  }

  /** @internal */
  protected cipherSync(): Cipher {
    if (this.#cipher) return this.#cipher;
    const { kind, bytes } = this.#secret;
    const { salt, rounds } = LOOSE_FILES;
    const master = kind === 'key' ? bytes : aes.pbkdf2Sync(bytes, salt, rounds);
    return (this.#cipher = aes.createCipher(aes.hmacSync(master, keyMessage(salt, filterPurpose(this.id)))));
  }

  /** @internal */
  protected cipher(): Promise<Cipher> | Cipher {
    if (this.#cipher) return this.#cipher;
    return (this.#deriving ??= new Keys(this.#secret, LOOSE_FILES)
      .derive(filterPurpose(this.id))
      .then((key) => (this.#cipher ??= aes.createCipher(key))));
  }
}
