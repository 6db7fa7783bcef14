import { aes } from '#aes';
import { digest } from '#digest';
import { type Bytes, concat, viewOf } from '../../lib/bytes/bytes.js';
import { corrupt } from '../../lib/errors.js';
import type { Cipher } from '../../lib/platform/contracts.js';
import { type BlockContext, BlockFilter } from '../block/block-filter.js';
import type { FilterCapabilities } from '../block/capabilities.js';
import { AES_ID } from './aes-type.js';

const NONCE_SIZE = 12;
/** The nonce and a 16-byte tag. */
const OVERHEAD = NONCE_SIZE + 16;

/** @internal */
export const AES_CAPABILITIES: FilterCapabilities = { leavesInputAlone: true, authenticates: true };

/** What a block's tag covers besides its bytes: its position, whether the stream ends there, and the binding. */
function associatedData({ index, last, binding }: BlockContext): Bytes {
  const data = new Uint8Array(9 + binding.length);
  const view = viewOf(data);
  view.setUint32(0, index % 2 ** 32, true);
  view.setUint32(4, Math.floor(index / 2 ** 32), true);
  data[8] = last ? 1 : 0;
  data.set(binding, 9);
  return data;
}

function authentic(plain: Uint8Array | undefined, { index }: BlockContext): Uint8Array {
  if (!plain) throw corrupt(`Block ${index} fails authentication`, new TagMismatch());
  return plain;
}

/** The cause of an error where damage and a wrong key look alike. A container with checksums can tell them apart. */
class TagMismatch extends Error {
  readonly code = 'ERR_AES_TAG';
  override readonly message = 'The AES-GCM tag does not match.';
}

/** AES-256-GCM under a key that is already derived. No nonce depends on the caller. */
export abstract class AesBlocks extends BlockFilter {
  readonly id = AES_ID;

  /** @internal */
  protected abstract cipherSync(): Cipher;
  /** @internal */
  protected abstract cipher(): Promise<Cipher> | Cipher;

  /** @internal */
  protected readonly nonceKey?: Bytes | undefined;

  encode(block: Uint8Array, context: BlockContext): Uint8Array {
    const associated = associatedData(context);
    return this.cipherSync().sealSync(block, associated, this.#nonce(block, associated));
  }

  override async encodeAsync(block: Uint8Array, context: BlockContext): Promise<Uint8Array> {
    const associated = associatedData(context);
    return (await this.cipher()).seal(block, associated, this.#nonce(block, associated));
  }

  decode(block: Uint8Array, context: BlockContext): Uint8Array {
    const fits = block.length === context.length + OVERHEAD;
    return authentic(fits ? this.cipherSync().openSync(block, associatedData(context)) : undefined, context);
  }

  override async decodeAsync(block: Uint8Array, context: BlockContext): Promise<Uint8Array> {
    const fits = block.length === context.length + OVERHEAD;
    return authentic(
      fits ? await (await this.cipher()).open(block, associatedData(context)) : undefined,
      context,
    );
  }

  /** Random, or else a keyed hash of all that it seals. Then it comes again only for the very same message. */
  #nonce(block: Uint8Array, associated: Bytes): Bytes {
    const { nonceKey } = this;
    if (!nonceKey) return digest.random(NONCE_SIZE);
    const message = concat([Uint8Array.of(associated.length), associated, block]);
    return aes.hmacSync(nonceKey, message).subarray(0, NONCE_SIZE);
  }
}

/** @internal The filter as a container makes it, from the keys that it derived. With `nonceKey` its output repeats. */
export class KeyedAes extends AesBlocks {
  static override readonly capabilities = AES_CAPABILITIES;

  readonly #ready: Cipher;

  constructor(
    key: Bytes,
    protected override readonly nonceKey?: Bytes,
  ) {
    super();
    this.#ready = aes.createCipher(key);
  }

  protected cipherSync(): Cipher {
    return this.#ready;
  }

  protected cipher(): Cipher {
    return this.#ready;
  }
}
