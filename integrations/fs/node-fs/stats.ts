import { constants } from 'node:fs';
import type { Entry } from '../../../index.js';

/** A source has files and folders, and nothing else. */
class Kind {
  readonly #isFile: boolean;

  constructor({ type }: Entry) {
    this.#isFile = type === 'file';
  }

  isFile(): boolean {
    return this.#isFile;
  }

  isDirectory(): boolean {
    return !this.#isFile;
  }

  static {
    for (const kind of ['SymbolicLink', 'BlockDevice', 'CharacterDevice', 'FIFO', 'Socket'])
      Object.defineProperty(this.prototype, `is${kind}`, { value: () => false, writable: true });
  }
}

/** As `fs.Dirent`. */
export class Dirent extends Kind {
  /** Node 20's name for `parentPath`. */
  readonly path: string;

  constructor(
    entry: Entry,
    readonly name: string | Buffer,
    readonly parentPath: string,
  ) {
    super(entry);
    this.path = parentPath;
  }
}

const BLOCK_SIZE = 512;

/** As `fs.Stats`. All four times are that of the last change, or the start of 1970 where the source records none. */
export class Stats extends Kind {
  constructor(entry: Entry, inode: number, bigint = false) {
    super(entry);
    const { type, size, source, modified } = entry;
    const time = modified?.getTime() ?? 0;
    const rights = (type === 'file' ? 0o444 : 0o555) | (source.writable ? 0o200 : 0);
    const number = bigint ? BigInt : Number;
    const fields = this as unknown as Record<string, unknown>;
    fields.dev = fields.rdev = number(0);
    fields.mode = number((type === 'file' ? constants.S_IFREG : constants.S_IFDIR) | rights);
    fields.nlink = number(1);
    fields.uid = number(process.getuid?.() ?? 0);
    fields.gid = number(process.getgid?.() ?? 0);
    fields.blksize = number(4096);
    fields.ino = number(inode);
    fields.size = number(size);
    fields.blocks = number(Math.ceil(size / BLOCK_SIZE));
    fields.atimeMs = fields.mtimeMs = fields.ctimeMs = fields.birthtimeMs = number(time);
    if (bigint)
      fields.atimeNs = fields.mtimeNs = fields.ctimeNs = fields.birthtimeNs = BigInt(time) * 1_000_000n;
    for (const name of ['atime', 'mtime', 'ctime', 'birthtime']) fields[name] = new Date(time);
  }
}
