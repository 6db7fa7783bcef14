// SHA-256 in JavaScript: for synchronous calls, for hashing in pieces, and for pages without WebCrypto.
import forge from 'node-forge/lib/forge.js';
import 'node-forge/lib/hmac.js';
import 'node-forge/lib/sha256.js';
import type { Bytes } from '../../bytes/bytes.js';
import type { Hasher } from '../contracts.js';
import { fromBinaryString, toBinaryString } from './binary-string.js';
import { runtime } from './runtime.js';

/** About 10 ms of work. */
const ROUNDS_PER_TURN = 1000;

/** A SHA-256 that is fed in pieces. */
export function createSha256(): Hasher {
  const state = forge.md.sha256.create();
  return {
    update: (bytes) => void state.update(toBinaryString(bytes)),
    finish: () => state.digest().toHex(),
  };
}

/** HMAC-SHA-256 under one key, from binary string to binary string. */
function signer(key: Bytes): (message: string) => string {
  const hmac = forge.hmac.create();
  hmac.start('sha256', toBinaryString(key));
  return (message) => {
    // Without arguments it starts over under the same key.
    hmac.start(null as never, null);
    hmac.update(message);
    return hmac.digest().getBytes();
  };
}

/** HMAC-SHA-256. */
export function hmacSync(key: Bytes, message: Bytes): Bytes {
  return fromBinaryString(signer(key)(toBinaryString(message)));
}

/** The first block of PBKDF2, with pauses. node-forge's own either never pauses or does so at every round. */
function* stretch(password: Bytes, salt: Bytes, rounds: number): Generator<void, Bytes> {
  const sign = signer(password);
  const key = new Uint8Array(32);
  let link = `${toBinaryString(salt)}\0\0\0\x01`;
  for (let round = 1; round <= rounds; round++) {
    link = sign(link);
    for (let at = 0; at < key.length; at++) key[at] ^= link.charCodeAt(at);
    if (round % ROUNDS_PER_TURN === 0) yield;
  }
  return key;
}

/** PBKDF2-SHA-256. It takes seconds at the usual number of rounds. */
export function pbkdf2Sync(password: Bytes, salt: Bytes, rounds: number): Bytes {
  const work = stretch(password, salt, rounds);
  for (let step = work.next(); ; step = work.next()) if (step.done) return step.value;
}

/** Like `pbkdf2Sync`, but the page goes on drawing meanwhile. */
export async function pbkdf2(password: Bytes, salt: Bytes, rounds: number): Promise<Bytes> {
  const work = stretch(password, salt, rounds);
  for (let step = work.next(); ; step = work.next()) {
    if (step.done) return step.value;
    await runtime.nextTurn();
  }
}
