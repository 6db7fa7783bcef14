// What passes between the writer's thread and a worker. Jobs go in batches, since a message costs more than a small file.
import type { BlobRecord } from '../../filters/blob/stored-blob.js';
import type { Bytes } from '../../lib/bytes/bytes.js';
import type { Chain } from '../../formats/jpak/layout.js';
import type { Repeating } from '../../formats/jpak/repeating.js';

/** Reads and hashes one file on disk, and with the position of a `chain` also encodes it. */
export interface Job {
  path: string;
  size: number;
  chain: number | undefined;
}

/** What holds for every job of an archive. */
export interface WorkerSetup {
  chains: readonly Chain[];
  /** The key of the AES filter, if the archive has a secret. The secret itself stays behind. */
  key: Bytes | undefined;
  repeating: Repeating | undefined;
}

export interface Batch {
  setup: WorkerSetup;
  jobs: Job[];
  /** From earlier replies, to be filled again. */
  freePages: Bytes[];
}

/** `undefined` if the file cannot be read, or has another size. */
export type Outcome = { hash: string; record?: BlobRecord; root?: string | undefined } | undefined;

export interface BatchReply {
  outcomes: Outcome[];
  /** The blobs, one after the other. */
  pages: Bytes[];
}
