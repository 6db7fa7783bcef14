import type { FileSource } from '../index.js';
import { decodeText } from '../lib/bytes/bytes.js';
import { compareText } from '../lib/paths/path.js';
import { catchUpWith } from '../lib/services/shared-files.js';
import { namesIn } from '../lib/services/sizeless-entries.js';
import { isCut, nameIn, stemOf } from './slot-names.js';

const ENDING = '.save';

/** A row of `list`. */
export interface Slot {
  /** For a file that something else has put in the folder, this is the file's name. */
  name: string;
  /** When its file was last written, if the source tells. */
  savedAt: Date | undefined;
  /** For what looks like a sync service's conflicted copy: the slot that it is another version of. */
  conflictOf?: string;
}

/** The paths that belong to one slot. */
export interface SlotPlace {
  name: string;
  /** What its calls wait on, in this process and across others. */
  lock: string;
  file: string;
  backups: string;
  /** For a name too long for its file's name: the file that holds it. */
  nameFile: string | undefined;
}

/** Hidden files are a file manager's, or stand for what a sync service has not downloaded. */
const isSlotFile = (name: string): boolean => name.endsWith(ENDING) && !name.startsWith('.');

/** Which files of a folder are which slots. */
export class SlotFolder {
  constructor(
    private readonly source: FileSource,
    private readonly dir: string,
  ) {}

  placeOf(name: string): SlotPlace {
    const stem = stemOf(name);
    const own = this.#path(stem + ENDING);
    return {
      name,
      lock: own,
      file: this.#isStranger(name) && !this.source.exists(own) ? this.#path(name) : own,
      backups: this.#path(`backups/${stem}`),
      nameFile: isCut(stem) ? this.#path(`${stem}.name`) : undefined,
    };
  }

  /** The newest first. */
  async list(): Promise<Slot[]> {
    await catchUpWith(this.source, this.#path(''));
    const files = this.#files();
    const names = await Promise.all(files.map(({ name }) => this.#nameOf(name.slice(0, -ENDING.length))));
    const slots = files.map((file, index): Slot => {
      const [name, savedAt] = [names[index], file.modified()];
      if (name !== undefined) return { name, savedAt };
      const conflictOf = names.find(
        (other, at) => other !== undefined && file.name.startsWith(files[at].name.slice(0, -ENDING.length)),
      );
      return { name: file.name.normalize('NFC'), savedAt, ...(conflictOf !== undefined && { conflictOf }) };
    });
    const timeOf = ({ savedAt }: Slot): number => savedAt?.getTime() ?? 0;
    return slots.sort((a, b) => timeOf(b) - timeOf(a) || compareText(a.name, b.name));
  }

  #path(rest: string): string {
    return `${this.dir}/${rest}`;
  }

  #files(): ReturnType<typeof namesIn> {
    return namesIn(this.source, this.#path('')).filter(
      ({ name, type }) => type === 'file' && isSlotFile(name),
    );
  }

  /** Whether this is the name of a file that `list` gives under that name. */
  #isStranger(name: string): boolean {
    if (!isSlotFile(name) || nameIn(name.slice(0, -ENDING.length)) !== undefined) return false;
    return this.#files().some((file) => file.name.normalize('NFC') === name);
  }

  async #nameOf(stem: string): Promise<string | undefined> {
    if (!isCut(stem)) return nameIn(stem);
    const name = await this.source.readFile(this.#path(`${stem}.name`)).then(decodeText, () => undefined);
    return name !== undefined && stemOf(name) === stem ? name : undefined;
  }
}
