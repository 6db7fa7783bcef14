// What an archive that is published has beyond its files: a signature, parts and deltas.
import type { VirtualStream } from '../streams/virtual-stream.js';

/** One public key, or several of which any may have signed. */
export type PublicKeys = string | readonly string[];

/** An Ed25519 pair, as text. */
export interface SigningKeys {
  signingKey: string;
  publicKey: string;
}

/** @internal A file beside an archive's head. `size` is without the signature that it begins with. */
export interface Part {
  readonly name: string;
  readonly size: number;
}

/** @internal A part gets its name when all of it is known. */
export interface PartOutput {
  write(chunk: Uint8Array): Promise<void>;
  finish(name: string): Promise<void>;
}

/** @internal Where the parts of an archive go. */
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

/** @internal */
export interface OlderFile {
  readonly hash: string;
  open(): VirtualStream;
}

/** @internal The files of a version that deltas start from, by path. */
export type OlderVersion = ReadonlyMap<string, OlderFile>;

/** @internal */
export interface Publishing {
  signingKey?: string | undefined;
  release?: number | undefined;
  id?: string | undefined;
  parts?: PartStore | undefined;
  /** For a patch: files are stored as deltas from this version, where that is smaller. */
  deltaBase?: OlderVersion | undefined;
  deltaFrom?: readonly OlderVersion[] | undefined;
}
