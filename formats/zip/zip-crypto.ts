import { VfsError } from '../../lib/errors.js';
import type { Encryption, Password } from './codecs.js';
import { FLAG } from './records.js';
import type { ZipEntry } from './zip-entry.js';

const HEADER_SIZE = 12;
/** In a sandbox such as Jest's, looking up a global costs more than all else that is done for a byte. */
const { imul } = Math;

const CRC_TABLE = /* @__PURE__ */ Int32Array.from({ length: 256 }, (_, byte) => {
  let value = byte;
  for (let bit = 0; bit < 8; bit++) value = value & 1 ? (value >>> 1) ^ 0xedb88320 : value >>> 1;
  return value;
});

/** PKWARE's traditional stream cipher: three keys, each stirred by every plain byte. */
class Keys {
  private readonly keys = Int32Array.of(0x12345678, 0x23456789, 0x34567890);

  constructor(password: Uint8Array) {
    for (const byte of password) this.stir(byte);
  }

  decrypt(bytes: Uint8Array): void {
    for (let at = 0; at < bytes.length; at++) {
      const seed = (this.keys[2] & 0xffff) | 2;
      bytes[at] ^= imul(seed, seed ^ 1) >>> 8;
      this.stir(bytes[at]);
    }
  }

  private stir(byte: number): void {
    const { keys } = this;
    keys[0] = CRC_TABLE[(keys[0] ^ byte) & 255] ^ (keys[0] >>> 8);
    keys[1] = imul(keys[1] + (keys[0] & 255), 134775813) + 1;
    keys[2] = CRC_TABLE[(keys[2] ^ (keys[1] >>> 24)) & 255] ^ (keys[2] >>> 8);
  }
}

/** ZipCrypto. Its header checks one byte, so one wrong password in 256 is found out only by the data. */
export function zipCrypto({ flags, dosTime, checksum = 0 }: ZipEntry, password: Password): Encryption {
  // A writer that streams does not know the CRC yet, and takes the time instead.
  const checkByte = flags & FLAG.descriptor ? dosTime >>> 8 : checksum >>> 24;
  const blame = (damage: VfsError): VfsError =>
    password.isProven
      ? damage
      : new VfsError('ERR_VFS_SECRET', 'The password is wrong, or the data is damaged.', { cause: damage });
  return {
    headerSize: HEADER_SIZE,
    trailerSize: 0,
    start(header) {
      const keys = new Keys(password.bytes);
      keys.decrypt(header);
      if (header[HEADER_SIZE - 1] !== checkByte) return undefined;
      return { decrypt: (bytes) => keys.decrypt(bytes), finish: () => {}, blame };
    },
  };
}
