import { aes } from '#aes';
import { type Bytes, viewOf } from '../../lib/bytes/bytes.js';
import { corrupt } from '../../lib/errors.js';
import type { Cipher } from '../../lib/platform/contracts.js';
import { type BlockContext, BlockFilter } from '../block/block-filter.js';
import type { FilterCapabilities } from '../block/capabilities.js';
import { AES_ID } from './aes-type.js';

/** A 12-byte nonce and a 16-byte tag. */
const OVERHEAD = 28;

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

/** AES-256-GCM under a key that is already derived. Every block gets a random nonce, so none depends on the caller. */
export abstract class AesBlocks extends BlockFilter {
  readonly id = AES_ID;

  /** @internal */
  protected abstract cipherSync(): Cipher;
  /** @internal */
  protected abstract cipher(): Promise<Cipher> | Cipher;

  encode(block: Uint8Array, context: BlockContext): Uint8Array {
    return this.cipherSync().sealSync(block, associatedData(context));
  }

  override async encodeAsync(block: Uint8Array, context: BlockContext): Promise<Uint8Array> {
    return (await this.cipher()).seal(block, associatedData(context));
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
}

/** @internal The filter as a container makes it, from the key that it derived. */
export class KeyedAes extends AesBlocks {
  static override readonly capabilities = AES_CAPABILITIES;

  readonly #ready: Cipher;

  constructor(key: Bytes) {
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
