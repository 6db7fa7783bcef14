import { Buffer } from 'node:buffer';
import { createCipheriv, createDecipheriv, createHmac, createSecretKey, pbkdf2Sync } from 'node:crypto';
import type { Aes, Cipher } from '../contracts.js';

function createCipher(keyBytes: Uint8Array): Cipher {
  const key = createSecretKey(keyBytes);

  const sealSync: Cipher['sealSync'] = (plain, associated, nonce) => {
    const cipher = createCipheriv('aes-256-gcm', key, nonce).setAAD(associated);
    return Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
  };

  const openSync: Cipher['openSync'] = (sealed, associated) => {
    const decipher = createDecipheriv('aes-256-gcm', key, sealed.subarray(0, 12));
    const plain = decipher
      .setAAD(associated)
      .setAuthTag(sealed.subarray(-16))
      .update(sealed.subarray(12, -16));
    try {
      decipher.final();
      return plain;
    } catch {
      return undefined;
    }
  };

  // A block takes some 30 µs, less than handing it to another thread would.
  return {
    sealSync,
    openSync,
    seal: async (plain, associated, nonce) => sealSync(plain, associated, nonce),
    open: async (sealed, associated) => openSync(sealed, associated),
  };
}

export const aes: Aes = {
  createCipher,
  hmacSync: (key, message) => new Uint8Array(createHmac('sha256', key).update(message).digest()),
  pbkdf2Sync: (password, salt, rounds) => new Uint8Array(pbkdf2Sync(password, salt, rounds, 32, 'sha256')),
};
