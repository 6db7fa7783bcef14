// The work that each file of an archive needs: reading, hashing, sampling, compressing and encrypting. The writer asks
// for it here, and does not know which thread does it. Only the writer decides what is stored where, so the archive's
// bytes do not depend on that.
import { VfsError, quote } from '../../../lib/errors.js';
import type { PackItem } from '../../../lib/plugins/archive-format.js';
import type { ActiveChain, EncodedFile } from '../active-chain.js';
import type { ChainSet } from '../chain-set.js';
import type { LocalJobs } from './local-jobs.js';

/** A larger file is no job. The writer streams it, and reads it twice: its hash decides whether it is stored at all. */
export const LARGEST_JOB = 16 * 2 ** 20;

/** A file whose hash is known. */
export interface HashedFile {
  readonly hash: string;
  /** The blob of the very bytes that were hashed. It is not asked for if an equal file or an earlier archive has it. */
  encode(): Promise<EncodedFile>;
  /** Gives back its memory, the blob's too. Files are released in the order in which they were asked for. */
  release?(): void;
}

/** Does the jobs of one archive. */
export interface FileJobs {
  /** `isLikelyNew` says that the blob will be wanted, so that it may be made while the file is at hand. */
  hash(item: PackItem, chain: ActiveChain, isLikelyNew: boolean): Promise<HashedFile>;
  /** Jobs that are not done fail, or end by themselves. */
  close(): Promise<void>;
}

/** What the packer adds to a write job, so that other threads can work on its files. */
export interface SharedWork {
  /** The jobs for the files that are `toRead`, whose chains are active. It may leave any or all to `local`. */
  startJobs?(toRead: readonly PackItem[], chains: ChainSet, local: LocalJobs): Promise<FileJobs>;
}

/** For a file that was read a second time, and had another hash. */
export function changedWhilePacking({ path }: PackItem): VfsError {
  const message = `${quote(path)} changed while it was being packed. Pack again when nothing writes to it.`;
  return new VfsError('ERR_VFS_CHANGED', message, { path });
}

/** A file whose hash is known but whose bytes are not kept. If its blob is wanted, it is read again. */
export function toReadAgain(item: PackItem, hash: string, read: () => Promise<HashedFile>): HashedFile {
  let again: HashedFile | undefined;
  return {
    hash,
    release: () => again?.release?.(),
    async encode() {
      again = await read();
      if (again.hash === hash) return again.encode();
      rememberHash(item, again.hash);
      throw changedWhilePacking(item);
    },
  };
}

/** Tells the cache, if there is one, what the file was found to hold. */
export function rememberHash({ diskInput }: PackItem, hash: string): void {
  if (diskInput?.cached) diskInput.cached.hash = hash;
}
