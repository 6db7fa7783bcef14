// What the writer of a .jpak takes beyond any other format's job: a signature, parts and deltas.
import type { WriteJob } from '../../lib/plugins/archive-format.js';
import type { Part } from '../../lib/plugins/publishing.js';
import type { VirtualStream } from '../../lib/streams/virtual-stream.js';

/** A part gets its name when all of it is known. */
export interface PartOutput {
  write(chunk: Uint8Array): Promise<void>;
  finish(name: string): Promise<void>;
}

/** Where the parts of an archive go. */
export interface PartStore {
  /** What their names begin with. */
  readonly stem: string;
  readonly partSize: number;
  /** Whether bytes of earlier versions may stay. */
  readonly keepsEarlier: boolean;
  create(): PartOutput;
  /** Takes the parts that the new head names, and returns those of the earlier versions that stay, newest first. */
  adopt(parts: readonly Part[]): (readonly Part[])[];
}

/** A file that a delta may start from. */
export interface OlderFile {
  readonly hash: string;
  open(): VirtualStream;
}

/** The files of a version that deltas start from, by path. */
export type OlderVersion = ReadonlyMap<string, OlderFile>;

/** How an archive is to be published. */
export interface Publishing {
  signingKey?: string | undefined;
  release?: number | undefined;
  id?: string | undefined;
  parts?: PartStore | undefined;
  /** For a patch: files are stored as deltas from this version, where that is smaller. */
  deltaBase?: OlderVersion | undefined;
  deltaFrom?: readonly OlderVersion[] | undefined;
}

/** The job of a writer that `publishes`. */
export interface PublishJob extends WriteJob {
  publishing?: Publishing;
}
