import { legacyCrypto } from '#legacy-crypto';
import { type Bytes, equalBytes, viewOf } from '../../lib/bytes/bytes.js';
import { corrupt } from '../../lib/errors.js';
import type { Decrypter, Encryption, Password } from './codecs.js';

const ROUNDS = 1000;
const CHECK_SIZE = 2;
const TAG_SIZE = 10;
const BLOCK_SIZE = 16;

/** WinZip's counter is little-endian and starts at 1, so no library's CTR mode fits. */
function counterBlocks(first: number, length: number): Bytes {
  const blocks = new Uint8Array(Math.ceil(length / BLOCK_SIZE) * BLOCK_SIZE);
  const view = viewOf(blocks);
  for (let at = 0, counter = first; at < blocks.length; at += BLOCK_SIZE, counter++) {
    view.setUint32(at, counter, true);
    view.setUint32(at + 4, counter / 2 ** 32, true);
  }
  return blocks;
}

function createDecrypter(cipherKey: Uint8Array, tagKey: Uint8Array): Decrypter {
  const encryptBlocks = legacyCrypto.createBlockEncrypter(cipherKey);
  const tag = legacyCrypto.createHmacSha1(tagKey);
  let counter = 1;
  return {
    decrypt(bytes) {
      tag.update(bytes);
      const keyStream = encryptBlocks(counterBlocks(counter, bytes.length));
      counter += keyStream.length / BLOCK_SIZE;
      for (let at = 0; at < bytes.length; at++) bytes[at] ^= keyStream[at];
    },
    finish(trailer) {
      if (!equalBytes(trailer, tag.finish().subarray(0, TAG_SIZE)))
        throw corrupt('It fails its authentication');
    },
    blame: (damage) => damage,
  };
}

/** WinZip AES: a salt and a password check, AES-CTR data, and an HMAC-SHA1 of that data. */
export function winZipAes(bits: number, password: Password): Encryption {
  const keySize = bits / 8;
  const saltSize = keySize / 2;
  return {
    headerSize: saltSize + CHECK_SIZE,
    trailerSize: TAG_SIZE,
    start(header) {
      const salt = header.subarray(0, saltSize);
      const keys = legacyCrypto.pbkdf2Sha1(password.bytes, salt, ROUNDS, 2 * keySize + CHECK_SIZE);
      if (!equalBytes(keys.subarray(2 * keySize), header.subarray(saltSize))) return undefined;
      return createDecrypter(keys.subarray(0, keySize), keys.subarray(keySize, 2 * keySize));
    },
  };
}
