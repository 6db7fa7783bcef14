import { aes } from '#aes';
import { copy, toHex } from '../../lib/bytes/bytes.js';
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
 * A password is stretched once for a folder, on first use; if that is a synchronous read, it blocks meanwhile.
 */
export class AesFilter extends AesBlocks {
  static override readonly capabilities: FilterCapabilities = AES_CAPABILITIES;

  readonly #secret: ParsedSecret;
  readonly #given: Secret;
  readonly #bySalt = new Map<string, AesFilter>();
  #stretching = LOOSE_FILES;
  #cipher: Cipher | undefined;
  #deriving: Promise<Cipher> | undefined;

  constructor(secret: Secret) {
    super();
    this.#secret = parseSecret(secret);
    this.#given = secret;
  }

  async prepare(): Promise<void> {
    await this.cipher();
  }

  /** @internal A subclass could not be made again here, so it keeps the fixed salt. */
  get withSalt(): ((salt: Uint8Array) => AesFilter) | undefined {
    if (this.#secret.kind === 'key' || this.constructor !== AesFilter) return undefined;
    return (salt) => {
      const filter = this.#bySalt.get(toHex(salt)) ?? new AesFilter(this.#given);
      filter.#stretching = { ...LOOSE_FILES, salt: copy(salt) };
      this.#bySalt.set(toHex(salt), filter);
      return filter;
    };
  }

  /** @internal */
  protected cipherSync(): Cipher {
    if (this.#cipher) return this.#cipher;
    const { kind, bytes } = this.#secret;
    const { salt, rounds } = this.#stretching;
    const master = kind === 'key' ? bytes : aes.pbkdf2Sync(bytes, salt, rounds);
    return (this.#cipher = aes.createCipher(aes.hmacSync(master, keyMessage(salt, filterPurpose(this.id)))));
  }

  /** @internal */
  protected cipher(): Promise<Cipher> | Cipher {
    if (this.#cipher) return this.#cipher;
    return (this.#deriving ??= new Keys(this.#secret, this.#stretching)
      .derive(filterPurpose(this.id))
      .then((key) => (this.#cipher ??= aes.createCipher(key))));
  }
}
