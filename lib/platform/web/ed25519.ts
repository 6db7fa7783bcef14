// WebCrypto has Ed25519 only in recent browsers, and not at all on pages that are served over plain HTTP.
import forge from 'node-forge/lib/forge.js';
import 'node-forge/lib/ed25519.js';
import type { Ed25519 } from '../contracts.js';

export const ed25519: Ed25519 = {
  publicKeyOf: (seed) => forge.pki.ed25519.generateKeyPair({ seed }).publicKey,
  sign: (message, seed) => forge.pki.ed25519.sign({ message, privateKey: seed }),
  verify: (message, signature, publicKey) => forge.pki.ed25519.verify({ message, signature, publicKey }),
};
