import type { WriteData } from '../../../lib/streams/write-data.js';
import type { Candidate } from '../mod-candidates.js';

/** A place where mods lie side by side: a folder on a disk, or a source such as IndexedDB. */
export interface ModFolder {
  /** For messages. */
  readonly location: string;
  /** What lies directly in it, hidden or not. None while it does not exist. */
  names(): string[];
  /** As `ModInfo` gives it. */
  pathOf(name: string): string;
  /** `undefined` for what is certainly no mod. */
  describe(name: string, isMeant: boolean): Candidate | undefined;
  /** A whole file, or no bytes if there is none. `admit` is given its size first, and may throw. */
  read(name: string, admit: (size: number) => void): Promise<Uint8Array>;
  /** Atomic and durable. Parents are made. */
  write(path: string, data: WriteData): Promise<void>;
  /** Atomic and durable. A file replaces a file. */
  rename(from: string, to: string): Promise<void>;
  /** Atomic. Of a link, only the link goes. */
  remove(name: string): Promise<void>;
  /** Runs `task` while no other process or tab does so for that name. */
  locked<T>(name: string, task: () => Promise<T>): Promise<T>;
  /** Reports changes to the list of mods or, with `name`, to that file. Returns a function that stops it. */
  watch(onChange: () => void, onError: (error: unknown) => void, name?: string): () => void;
}
