import 'node-forge/lib/aes.js';
import forge from 'node-forge/lib/forge.js';
import 'node-forge/lib/hmac.js';
import 'node-forge/lib/md5.js';
import 'node-forge/lib/pbkdf2.js';
import 'node-forge/lib/sha1.js';
import 'node-forge/lib/sha256.js';
import type { LegacyCrypto } from '../format-contracts.js';
import { fromBinaryString, toBinaryString } from './binary-string.js';

export const legacyCrypto: LegacyCrypto = {
  md5: (bytes) => fromBinaryString(forge.md.md5.create().update(toBinaryString(bytes)).digest().getBytes()),

  sha256: (bytes) => forge.md.sha256.create().update(toBinaryString(bytes)).digest().toHex(),

  pbkdf2Sha1: (password, salt, rounds, length) =>
    fromBinaryString(
      forge.pkcs5.pbkdf2(
        toBinaryString(password),
        toBinaryString(salt),
        rounds,
        length,
        forge.md.sha1.create(),
      ),
    ),

  createHmacSha1(key) {
    const state = forge.hmac.create();
    state.start('sha1', toBinaryString(key));
    return {
      update: (bytes) => state.update(toBinaryString(bytes)),
      finish: () => fromBinaryString(state.digest().getBytes()),
    };
  },

  createBlockEncrypter(key) {
    const cipher = forge.cipher.createCipher('AES-ECB', toBinaryString(key));
    return (blocks) => {
      cipher.start();
      cipher.update(forge.util.createBuffer(toBinaryString(blocks)));
      return fromBinaryString(cipher.output.getBytes());
    };
  },
};
