// A browser may drop the transactions of a page that closes, and WebKit always does. `localStorage` is synchronous, so a
// write that cannot wait is noted there until it has landed, and the next page to open the database finishes it.
import type { Bytes } from '../../lib/bytes/bytes.js';
import { fromBinaryString, toBinaryString } from '../../lib/platform/web/binary-string.js';

/** A site has about 5 MB of `localStorage`, and the game may need some. */
const LARGEST = 2 ** 20;

/** A write that may not have landed. */
export interface Note {
  path: string;
  version: string;
  time: number;
  /** Whether the page knew of no file there. Otherwise one that is missing was removed later, and stays so. */
  isNew: boolean;
  bytes: Bytes;
}

/** The notes of one database. Where `localStorage` is missing, refused or full there are none, and nothing fails. */
export class PartingNotes {
  readonly #prefix: string;

  constructor(database: string) {
    this.#prefix = `jade-vfs:${JSON.stringify(database)}:`;
  }

  leave({ bytes, ...facts }: Note): void {
    const key = this.#prefix + facts.path;
    try {
      localStorage.removeItem(key);
      if (bytes.length <= LARGEST)
        localStorage.setItem(key, JSON.stringify({ ...facts, bytes: btoa(toBinaryString(bytes)) }));
    } catch {
      // The transaction may land all the same.
    }
  }

  /** A later note for the path stays. */
  drop({ path, version }: Note): void {
    if (this.#read(this.#prefix + path)?.version === version) localStorage.removeItem(this.#prefix + path);
  }

  all(): Note[] {
    try {
      return Object.keys(localStorage).flatMap((key) => {
        const note = key.startsWith(this.#prefix) && this.#read(key);
        return note ? { ...note, bytes: fromBinaryString(atob(note.bytes)) } : [];
      });
    } catch {
      return [];
    }
  }

  #read(key: string): (Omit<Note, 'bytes'> & { bytes: string }) | undefined {
    try {
      return JSON.parse(localStorage.getItem(key)!) ?? undefined;
    } catch {
      return undefined;
    }
  }
}
