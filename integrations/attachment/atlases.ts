// Finds the sprites that the importer `atlas` has packed, by the paths that they had as files.
import { type Bytes, type FileSource, VfsError, pathKey, printable, versionOf } from '../../index.js';
import { ATLAS_FOLDER, JOINED, leadOf, mayBeSprite } from '../../lib/paths/atlas-names.js';
import { depthOf } from '../../lib/services/layer-depth.js';
import { TimeSlice } from '../../lib/tasks/time-slice.js';
import {
  type Listed,
  type Sheet,
  type Sprite,
  keyOf,
  listSheets,
  parentOf,
  readSheet,
} from './atlas-sheets.js';

const EARLY_MS = 1000;

const ignore = (): void => {};

/** Gives each folder's value once in a run of a script, in which a level may ask for thousands of sprites. */
function forOneRun<T>(valueOf: (folder: string) => T): (folder: string) => T {
  const values = new Map<string, T>();
  return (folder) => {
    if (values.size === 0) queueMicrotask(() => values.clear());
    if (!values.has(folder)) values.set(folder, valueOf(folder));
    return values.get(folder)!;
  };
}

/** The atlases of a source, as it is at each moment. */
export class Atlases {
  readonly #sheets = new Map<string, { stamp: string; reading: Promise<Sheet>; isRead?: boolean }>();
  /** Pages that were asked for together with their sheets, by path. */
  readonly #early = new Map<string, { stamp: string; bytes: Promise<Bytes> }>();
  readonly #holders = new WeakMap<FileSource, number>();
  #holderCount = 0;
  readonly #turn = new TimeSlice(0);
  readonly #sheetsIn = forOneRun((folder) => listSheets(this.source, folder));

  /** The sheets that may hold a sprite of the folder, winner first. */
  readonly #sheetsFor = forOneRun((own) => {
    const sheets = [...this.#sheetsIn(own)];
    for (let folder = parentOf(own); folder !== undefined; folder = parentOf(folder))
      sheets.push(...this.#sheetsIn(folder).filter(({ entry }) => entry.name.endsWith(`${JOINED}.json`)));
    return sheets.sort((a, b) => a.depth - b.depth);
  });

  readonly #filesIn = forOneRun((folder) => {
    const entries = this.source.stat(folder)?.type === 'directory' ? this.source.list(folder) : [];
    return new Set(entries.map(({ name }) => keyOf(name)));
  });

  constructor(private readonly source: FileSource) {}

  /** Whether some atlas could hold the path. Only reading it tells whether it does. */
  covers(path: string): boolean {
    return this.#sheetsOver(path).length > 0;
  }

  /** The folders in which a change may move or replace the sprite. None if no atlas covers it. */
  foldersOver(path: string): string[] {
    if (!this.covers(path)) return [];
    const own = parentOf(path)!;
    const joined = this.#sheetsOver(path).filter(({ folder }) => folder !== own);
    return [own, ...new Set(joined.map(({ folder }) => folder + ATLAS_FOLDER))];
  }

  /**
   * For a path that is covered: asks for the sheets together with the page that their names point to, which saves a
   * round trip. It resolves once the requests are on their way, so that the work for each sprite is done meanwhile.
   */
  async prepare(path: string): Promise<void> {
    if (this.#isFile(path)) return;
    let likely: Listed | undefined;
    for (const sheet of this.#sheetsOver(path)) {
      void this.#open(sheet);
      const isCloser = !likely || (sheet.depth === likely.depth && sheet.lead > likely.lead);
      if (isCloser && sheet.lead <= leadOf(path.slice(sheet.folder.length))) likely = sheet;
    }
    const sheet = likely && this.#sheets.get(likely.entry.path);
    if (!sheet || sheet.isRead) return;
    if (likely!.likelyImage) this.#readEarly(likely!.likelyImage, sheet.reading);
    // A remote source gathers reads for one turn of the event loop.
    await this.#nextTurn();
    await this.#nextTurn();
  }

  /** The file's bytes, if `prepare` has asked for them just now. */
  earlyBytes(path: string): Promise<Bytes> | undefined {
    const early = this.#early.get(path);
    return early && early.stamp === this.stampOf(path) ? early.bytes : undefined;
  }

  /** The sprite, unless no atlas has it, or a layer above that atlas has or deletes the path. */
  async find(path: string): Promise<Sprite | undefined> {
    if (!this.covers(path)) return undefined;
    const all = this.#sheetsOver(path);
    // A miss is slow, and nothing lies above the top layer.
    const rival = all.at(-1)!.depth > 0 || this.#isFile(path) ? depthOf(this.source, path) : Infinity;
    // A patch that moves a file into an atlas deletes the file.
    const lowest = rival < Infinity && this.source.exists(path) ? rival - 1 : rival;
    const listed = all.filter(({ depth }) => depth <= lowest);
    const sheets = await Promise.all(listed.map((sheet) => this.#open(sheet)));
    for (const [at, { frames, page, stamp }] of sheets.entries()) {
      const frame = frames.get(keyOf(path.slice(listed[at].folder.length)));
      if (frame) return { ...frame, page, stamp };
    }
    return undefined;
  }

  /** For a reader that cannot take a sprite: rejects if the path is one. */
  async refuse(path: string): Promise<void> {
    const sprite = await this.find(path);
    if (!sprite) return;
    const advice = 'Load it as an image in PixiJS or Phaser, or leave it out of the "pattern" of the atlas.';
    const message = `"${printable(path)}" is no file, but a sprite in the atlas "${printable(sprite.page)}". ${advice}`;
    throw new VfsError('ENOENT', message, { path });
  }

  /** Differs whenever what is read at the path does. */
  stampOf(path: string): string {
    const entry = this.source.stat(path);
    if (!entry) return '';
    if (!this.#holders.has(entry.source)) this.#holders.set(entry.source, this.#holderCount++);
    const version = versionOf(this.source, path) ?? entry.size;
    return `${pathKey(path)} ${this.#holders.get(entry.source)} ${depthOf(this.source, path)} ${version}`;
  }

  #isFile(path: string): boolean {
    const own = parentOf(path)!;
    return this.#filesIn(own).has(keyOf(path.slice(own.length)));
  }

  #sheetsOver(path: string): Listed[] {
    return mayBeSprite(path) ? this.#sheetsFor(parentOf(path)!) : [];
  }

  #open(listed: Listed): NonNullable<Listed['reading']> {
    if (listed.reading) return listed.reading;
    listed.reading = this.#read(listed.entry.path).then(({ image, frames }) => {
      const page = `${listed.folder}${ATLAS_FOLDER}/${image}`;
      return { frames, page, stamp: this.stampOf(page) };
    });
    // Whoever needs the sheet reports its failure.
    listed.reading.catch(ignore);
    return listed.reading;
  }

  #read(path: string): Promise<Sheet> {
    const stamp = this.stampOf(path);
    const known = this.#sheets.get(path);
    if (known?.stamp === stamp) return known.reading;
    const sheet = { stamp, reading: readSheet(this.source, path), isRead: false };
    this.#sheets.set(path, sheet);
    sheet.reading.then(
      () => (sheet.isRead = true),
      () => this.#sheets.delete(path),
    );
    return sheet.reading;
  }

  /** The bytes are kept until those who wait for the sheet have had their turn. */
  #readEarly(path: string, sheet: Promise<Sheet>): void {
    if (this.#early.has(path)) return;
    const bytes = this.source.readFile(path);
    this.#early.set(path, { stamp: this.stampOf(path), bytes });
    void Promise.allSettled([bytes, sheet]).then(() => setTimeout(() => this.#early.delete(path), EARLY_MS));
  }

  #nextTurn(): Promise<unknown> {
    this.#turn.isSpent();
    return this.#turn.renewal!;
  }
}
