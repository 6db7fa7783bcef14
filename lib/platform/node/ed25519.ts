import { Buffer } from 'node:buffer';
import { type KeyObject, createPrivateKey, createPublicKey, sign, verify } from 'node:crypto';
import type { Ed25519 } from '../contracts.js';

/** What stands before the 32 bytes of a key in DER, as RFC 8410 gives it. */
const PKCS8 = Buffer.from('302e020100300506032b657004220420', 'hex');
const SPKI = Buffer.from('302a300506032b6570032100', 'hex');

const privateKey = (seed: Uint8Array): KeyObject =>
  createPrivateKey({ key: Buffer.concat([PKCS8, seed]), format: 'der', type: 'pkcs8' });

export const ed25519: Ed25519 = {
  publicKeyOf: (seed) =>
    createPublicKey(privateKey(seed)).export({ format: 'der', type: 'spki' }).subarray(SPKI.length),
  sign: (message, seed) => sign(null, message, privateKey(seed)),
  verify: (message, signature, publicKey) =>
    verify(null, message, { key: Buffer.concat([SPKI, publicKey]), format: 'der', type: 'spki' }, signature),
};
