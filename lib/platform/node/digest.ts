import { createHash, createHmac, hash, pbkdf2, randomFillSync } from 'node:crypto';
import { promisify } from 'node:util';
import type { Digest } from '../contracts.js';

export const digest: Digest = {
  random: (length) => randomFillSync(new Uint8Array(length)),
  sha256: async (bytes) => hash('sha256', bytes),
  loadSha256Sync: async () => (bytes) => hash('sha256', bytes),
  hmac: async (key, message) => new Uint8Array(createHmac('sha256', key).update(message).digest()),
  pbkdf2: async (password, salt, rounds) =>
    new Uint8Array(await promisify(pbkdf2)(password, salt, rounds, 32, 'sha256')),

  async createSha256() {
    const state = createHash('sha256');
    return { update: (bytes) => void state.update(bytes), finish: () => state.digest('hex') };
  },
};
