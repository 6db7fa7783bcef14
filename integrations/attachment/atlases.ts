// Finds the sprites that the importer `atlas` has packed, by the paths that they had as files.
import { type Entry, type FileSource, VfsError, pathKey, printable, versionOf } from '../../index.js';
import { ATLAS_FOLDER, JOINED, isSheetName, mayBeSprite } from '../../lib/paths/atlas-names.js';
import { depthOf } from '../../lib/services/layer-depth.js';

/** As a sprite sheet has it, in pixels. */
export interface Frame {
  frame: { x: number; y: number; w: number; h: number };
  trimmed: boolean;
  spriteSourceSize: { x: number; y: number; w: number; h: number };
  sourceSize: { w: number; h: number };
}

/** A sprite on its page. */
export interface Sprite extends Frame {
  /** The path of the page's image. */
  page: string;
  /** Differs whenever that image does. */
  stamp: string;
}

interface Sheet {
  image: string;
  /** By `keyOf` their names. */
  frames: Map<string, Frame>;
}

/** A sheet's file, as a folder shows it at the moment. */
interface Listed {
  entry: Entry;
  /** The one whose sprites it holds. Like every folder here, it is empty or ends with `/` or `:`. */
  folder: string;
  depth: number;
  reading?: Promise<Sheet>;
}

const keyOf = (name: string): string => pathKey(`/${name}`);

/** The folder that a file or folder lies in. The top has none. */
function parentOf(path: string): string | undefined {
  const top = /^(\/|[^/:]*:)?/.exec(path)![0];
  if (path === top) return undefined;
  return path.slice(0, Math.max(top.length, path.lastIndexOf('/', path.length - 2) + 1));
}

async function readSheet(source: FileSource, path: string): Promise<Sheet> {
  const text = await source.readFile(path, 'utf8');
  try {
    const { frames, meta } = JSON.parse(text) as { frames: Record<string, Frame>; meta: { image: string } };
    const named = Object.entries(frames).map(([name, frame]) => [keyOf(name), frame] as const);
    return { image: meta.image, frames: new Map(named) };
  } catch (cause) {
    throw new VfsError('ERR_VFS_ASSET', `"${printable(path)}" is not the sheet of an atlas.`, {
      path,
      cause,
    });
  }
}

export class Atlases {
  /** By folder. It lasts for one run of a script, in which a level may ask for thousands of sprites. */
  readonly #listings = new Map<string, Listed[]>();
  readonly #sheets = new Map<string, { stamp: string; reading: Promise<Sheet> }>();
  readonly #holders = new WeakMap<FileSource, number>();
  #holderCount = 0;

  constructor(private readonly source: FileSource) {}

  /** Whether some atlas could hold the path. Only reading it tells whether it does. */
  covers(path: string): boolean {
    return this.#sheetsOver(path).length > 0;
  }

  /** The folders in which a change may move the sprite. */
  foldersOver(path: string): string[] {
    return [...new Set(this.#sheetsOver(path).map(({ folder }) => folder + ATLAS_FOLDER))];
  }

  /** The sprite, unless no atlas has it, or a layer above that atlas has or deletes the path. */
  async find(path: string): Promise<Sprite | undefined> {
    if (!this.covers(path)) return undefined;
    const fileDepth = depthOf(this.source, path);
    // A patch that moves a file into an atlas deletes the file.
    const lowest = fileDepth < Infinity && this.source.exists(path) ? fileDepth - 1 : fileDepth;
    const listed = this.#sheetsOver(path).filter(({ depth }) => depth <= lowest);
    const sheets = await Promise.all(listed.map((one) => (one.reading ??= this.#read(one.entry))));
    for (const [at, { folder }] of listed.entries()) {
      const frame = sheets[at].frames.get(keyOf(path.slice(folder.length)));
      const page = `${folder}${ATLAS_FOLDER}/${sheets[at].image}`;
      if (frame) return { ...frame, page, stamp: this.stampOf(page) };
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

  /** Winner first. */
  #sheetsOver(path: string): Listed[] {
    const own = mayBeSprite(path) ? parentOf(path) : undefined;
    const sheets: Listed[] = [];
    for (let folder = own; folder !== undefined; folder = parentOf(folder))
      sheets.push(
        ...this.#sheetsIn(folder).filter(({ entry }) => folder === own || entry.name.startsWith(JOINED)),
      );
    return sheets.sort((a, b) => a.depth - b.depth);
  }

  #sheetsIn(folder: string): Listed[] {
    let listed = this.#listings.get(folder);
    if (listed) return listed;
    const { source } = this;
    const atlas = folder + ATLAS_FOLDER;
    listed = (source.stat(atlas)?.type === 'directory' ? source.list(atlas) : [])
      .filter(({ name }) => isSheetName(name))
      .map((entry) => ({ entry, folder, depth: depthOf(source, entry.path) }));
    if (this.#listings.size === 0) queueMicrotask(() => this.#listings.clear());
    this.#listings.set(folder, listed);
    return listed;
  }

  #read({ path }: Entry): Promise<Sheet> {
    const stamp = this.stampOf(path);
    const known = this.#sheets.get(path);
    if (known?.stamp === stamp) return known.reading;
    const reading = readSheet(this.source, path);
    this.#sheets.set(path, { stamp, reading });
    reading.catch(() => this.#sheets.delete(path));
    return reading;
  }
}
