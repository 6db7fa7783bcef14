import 'node-forge/lib/aes.js';
import forge from 'node-forge/lib/forge.js';
import { type Bytes, concat, copy } from '../../bytes/bytes.js';
import type { Aes, Cipher } from '../contracts.js';
import { fromBinaryString, toBinaryString } from './binary-string.js';
import { hmacSync, pbkdf2Sync } from './forge-digest.js';

const NONCE_SIZE = 12;
const TAG_SIZE = 16;

const toBuffer = (bytes: Uint8Array): forge.util.ByteStringBuffer =>
  forge.util.createBuffer(toBinaryString(bytes));

/** WebCrypto refuses memory that is shared or can be resized, as a filter in WebAssembly may give. */
function inPlainMemory(bytes: Uint8Array): Bytes {
  const { buffer } = bytes;
  const isPlain = buffer instanceof ArrayBuffer && !(buffer as { resizable?: boolean }).resizable;
  return isPlain ? (bytes as Bytes) : copy(bytes);
}

function createForgeCipher(key: Bytes): Pick<Cipher, 'sealSync' | 'openSync'> {
  return {
    sealSync(plain, associated, nonce) {
      const iv = toBinaryString(nonce);
      const cipher = forge.cipher.createCipher('AES-GCM', toBuffer(key));
      cipher.start({ iv, additionalData: toBinaryString(associated) });
      cipher.update(toBuffer(plain));
      cipher.finish();
      return fromBinaryString(iv + cipher.output.getBytes() + cipher.mode.tag.getBytes());
    },

    openSync(sealed, associated) {
      const decipher = forge.cipher.createDecipher('AES-GCM', toBuffer(key));
      decipher.start({
        iv: toBinaryString(sealed.subarray(0, NONCE_SIZE)),
        additionalData: toBinaryString(associated),
        tag: toBuffer(sealed.subarray(-TAG_SIZE)),
      });
      decipher.update(toBuffer(sealed.subarray(NONCE_SIZE, -TAG_SIZE)));
      return decipher.finish() ? fromBinaryString(decipher.output.getBytes()) : undefined;
    },
  };
}

function createCipher(key: Bytes): Cipher {
  const { sealSync, openSync } = createForgeCipher(key);
  const { subtle } = crypto;
  let imported: Promise<CryptoKey> | undefined;
  const nativeKey = (): Promise<CryptoKey> =>
    (imported ??= subtle.importKey('raw', key, 'AES-GCM', false, ['encrypt', 'decrypt']));

  return {
    sealSync,
    openSync,

    async seal(plain, additionalData, iv) {
      if (!subtle) return sealSync(plain, additionalData, iv);
      const settings = { name: 'AES-GCM', iv, additionalData };
      const body = await subtle.encrypt(settings, await nativeKey(), inPlainMemory(plain));
      return concat([iv, new Uint8Array(body)]);
    },

    async open(sealed, additionalData) {
      if (!subtle) return openSync(sealed, additionalData);
      const bytes = inPlainMemory(sealed);
      const settings = { name: 'AES-GCM', iv: bytes.subarray(0, NONCE_SIZE), additionalData };
      try {
        const body = bytes.subarray(NONCE_SIZE);
        return new Uint8Array(await subtle.decrypt(settings, await nativeKey(), body));
      } catch (error) {
        if ((error as Error).name === 'OperationError') return undefined;
        throw error;
      }
    },
  };
}

export const aes: Aes = { createCipher, hmacSync, pbkdf2Sync };
