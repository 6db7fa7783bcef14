import type { Runtime } from '../contracts.js';
import { crc32 } from './crc32.js';

/** A message, unlike a timer, is neither clamped to 4 ms nor slowed in a hidden tab. */
function nextTurn(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(undefined);
  });
}

export const runtime: Runtime = {
  platform: 'web',
  allocate: (length) => new Uint8Array(length),
  crc32,
  nextTurn,
  decodeAsNode: () => undefined,
  environmentVariable: () => undefined,
  userDataFolder: () => undefined,
};
