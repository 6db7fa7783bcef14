// The entry `jade-vfs/jpath`: Jade's older path class, for code that has not moved to `FileSource` yet.
import {
  type FileData,
  type FileSource,
  type GetFilesOptions,
  HardDiskSource,
  Vfs,
  VfsError,
  type VirtualStream,
  printable,
} from '../index.js';
import { checkOptions } from '../lib/check-options.js';

const SPECIAL_DIRECTORIES = ['Materials', 'Models', 'Particles', 'Scenes', 'Textures', 'Effects', 'Shaders'];

/** For the calls of a `JPath` that take a path. */
export interface JPathOptions {
  /** The name of a defined path, such as `Textures`, to work in. Default: the root. */
  specialDirectory?: string;
}

/** For `findFile` and `getFile`. */
export interface JPathFindOptions extends JPathOptions {
  /** Lets `hero` and `hero.jpg` find `hero.png`. */
  ignoreExtension?: boolean;
}

function within(path: string, options: JPathOptions): string {
  // Older code passes these by position, and would otherwise read or write at the root without a word.
  if (typeof options !== 'object' || options === null) {
    throw new VfsError(
      'EINVAL',
      "JPath takes its options in an object, as in { specialDirectory: 'Textures' }.",
    );
  }
  checkOptions(options, 'JPath');
  return options.specialDirectory ? `${options.specialDirectory}:${path}` : path;
}

/** Jade's older path class on top of a `FileSource`. It keeps no state, so old and new calls see the same files. */
export class JPath {
  /** `source` is what new code calls, and what to close. */
  constructor(readonly source: FileSource) {
    if (typeof source?.findFile !== 'function') {
      throw new VfsError(
        'EINVAL',
        'A JPath is made from a FileSource. For a folder, use JPath.fromRoot(folder).',
      );
    }
  }

  /**
   * The old fixed layout in `folder`: a writable `Base` over `InHouse`, either of which may be missing.
   * @deprecated Use `loadVfs`, or mount two `HardDiskSource`s in a `Vfs`.
   */
  static fromRoot(folder: string | URL): JPath {
    const root = new HardDiskSource(folder);
    // The layout comes from Windows, where the case of these names did not matter.
    const pathOf = (name: string): string =>
      `${String(folder).replace(/\/$/, '')}/${root.stat(name)?.name ?? name}`;
    const vfs = new Vfs();
    vfs.mount(new HardDiskSource(pathOf('Base'), { name: 'Base', writable: true }));
    try {
      vfs.mount(new HardDiskSource(pathOf('InHouse'), { name: 'InHouse' }));
    } catch (error) {
      if ((error as VfsError).code !== 'ENOENT') throw error;
    }
    for (const name of SPECIAL_DIRECTORIES) vfs.definePath(name, name);
    return new JPath(vfs);
  }

  /**
   * The path of the first file of that name, at any depth, or `null`.
   * @deprecated Use `source.findFile(name, { dir: 'Textures:', ignoreExtension })`.
   */
  findFile(name: string, options: JPathFindOptions = {}): string | null {
    return (
      this.source.findFile(name, { dir: within('', options), ignoreExtension: options.ignoreExtension }) ??
      null
    );
  }

  /**
   * Opens the file that `findFile` finds, or gives `null`. The caller closes the stream.
   * @deprecated Use `source.getFile('Textures:', name, { recurse: true })`, or `source.open(path)`.
   */
  getFile(name: string, options: JPathFindOptions = {}): VirtualStream | null {
    const path = this.findFile(name, options);
    return path === null ? null : this.source.open(path);
  }

  /**
   * The paths of a folder's files. None for a missing folder.
   * @deprecated Use `source.getFiles('Textures:dir', { recurse, pattern })`.
   */
  getFiles(dir = '', options: JPathOptions & GetFilesOptions = {}): string[] {
    return this.source.getFiles(within(dir, options), options);
  }

  /**
   * Writes to the highest writable layer, atomically.
   * @deprecated Use `source.writeFile('Scenes:name', data)`.
   */
  async writeFile(name: string, data: FileData, options: JPathOptions = {}): Promise<void> {
    const path = within(name, options);
    if (this.source.writable) return this.source.writeFile(path, data);
    throw new VfsError(
      'EROFS',
      `Cannot write "${printable(path)}": this JPath has no writable layer. Give it a Vfs with ` +
        'new HardDiskSource(folder, { writable: true }) mounted on top, or set Writable="true" in the XML.',
      { path, source: this.source.name },
    );
  }

  /**
   * Defines a special directory, or moves one. A layer that defines the name itself keeps its own folder.
   * @deprecated Use `source.definePath(name, dir)`.
   */
  setSpecialDirectory(name: string, dir: string): void {
    this.source.definePath(name, dir);
  }
}
