import { Buffer } from 'node:buffer';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import type { Runtime } from '../contracts.js';

export const runtime: Runtime = {
  platform: 'node',
  allocate: (length) => new Uint8Array(Buffer.allocUnsafeSlow(length).buffer as ArrayBuffer),
  // Given no bytes, zlib can forget the running value.
  crc32: (bytes, previous = 0) => (bytes.length === 0 ? previous : crc32(bytes, previous)),
  nextTurn: () => setImmediate(),
  decodeAsNode: (bytes, encoding) =>
    Buffer.isEncoding(encoding)
      ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString(encoding)
      : undefined,
  environmentVariable: (name) => (Object.hasOwn(process.env, name) ? process.env[name] : undefined),

  userDataFolder() {
    const { APPDATA, XDG_DATA_HOME } = process.env;
    if (process.platform === 'win32') return APPDATA || join(homedir(), 'AppData', 'Roaming');
    if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support');
    return XDG_DATA_HOME && isAbsolute(XDG_DATA_HOME) ? XDG_DATA_HOME : join(homedir(), '.local', 'share');
  },
};
