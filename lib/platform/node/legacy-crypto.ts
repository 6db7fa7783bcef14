import { createCipheriv, createHmac, hash, pbkdf2Sync } from 'node:crypto';
import type { LegacyCrypto } from '../format-contracts.js';

export const legacyCrypto: LegacyCrypto = {
  md5: (bytes) => hash('md5', bytes, 'buffer'),
  sha256: (bytes) => hash('sha256', bytes),
  pbkdf2Sha1: (password, salt, rounds, length) => pbkdf2Sync(password, salt, rounds, length, 'sha1'),

  createHmacSha1(key) {
    const state = createHmac('sha1', key);
    return { update: (bytes) => void state.update(bytes), finish: () => state.digest() };
  },

  createBlockEncrypter(key) {
    const cipher = createCipheriv(`aes-${key.length * 8}-ecb`, key, null);
    return (blocks) => cipher.update(blocks);
  },
};
