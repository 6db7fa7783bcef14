import { type Bytes, toHex } from '../../bytes/bytes.js';
import type { Digest, Hasher } from '../contracts.js';

// `crypto.subtle` is absent on pages that are served over plain HTTP from another machine.
const inJavaScript = (): Promise<typeof import('./forge-digest.js')> => import('./forge-digest.js');

async function createSha256(): Promise<Hasher> {
  return (await inJavaScript()).createSha256();
}

async function loadSha256Sync(): Promise<(bytes: Uint8Array) => string> {
  const { createSha256 } = await inJavaScript();
  return (bytes) => {
    const hasher = createSha256();
    hasher.update(bytes);
    return hasher.finish();
  };
}

async function sha256(bytes: Bytes): Promise<string> {
  if (crypto.subtle) return toHex(new Uint8Array(await crypto.subtle.digest('SHA-256', bytes)));
  return (await loadSha256Sync())(bytes);
}

async function hmac(key: Bytes, message: Bytes): Promise<Bytes> {
  const { subtle } = crypto;
  if (!subtle) return (await inJavaScript()).hmacSync(key, message);
  const imported = await subtle.importKey('raw', key, { name: 'HMAC', hash: 'SHA-256' }, false, ['sign']);
  return new Uint8Array(await subtle.sign('HMAC', imported, message));
}

async function pbkdf2(password: Bytes, salt: Bytes, iterations: number): Promise<Bytes> {
  const { subtle } = crypto;
  if (!subtle) return (await inJavaScript()).pbkdf2(password, salt, iterations);
  const imported = await subtle.importKey('raw', password, 'PBKDF2', false, ['deriveBits']);
  const settings = { name: 'PBKDF2', hash: 'SHA-256', salt, iterations };
  return new Uint8Array(await subtle.deriveBits(settings, imported, 256));
}

export const digest: Digest = {
  random: (length) => crypto.getRandomValues(new Uint8Array(length)),
  sha256,
  createSha256,
  loadSha256Sync,
  hmac,
  pbkdf2,
};
