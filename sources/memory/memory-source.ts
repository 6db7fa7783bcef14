import { checkOptions } from '../../lib/check-options.js';
import { type Bytes, type FileData, copyFileData } from '../../lib/bytes/bytes.js';
import { VfsError, quote } from '../../lib/errors.js';
import type { Found } from '../../lib/found.js';
import { cleanPath, folderOf } from '../../lib/paths/path.js';
import { BytesStream } from '../../lib/streams/bytes-stream.js';
import { MemoryOutput } from '../../lib/streams/memory-output.js';
import type { OutputStream, VirtualStream } from '../../lib/streams/virtual-stream.js';
import { NameTreeSource } from './name-tree-source.js';

interface MemoryEntry extends Found {
  readonly bytes?: Bytes;
}

/** Files in memory. Writable, unless told otherwise. */
export class MemorySource extends NameTreeSource<MemoryEntry> {
  #version = 0;

  /** The data is copied. A path that ends with `/` makes an empty folder. */
  constructor(files: Record<string, FileData> = {}, options: { name?: string; writable?: boolean } = {}) {
    checkOptions(options, 'new MemorySource');
    const { name, writable = true } = options;
    super({ name, defaultName: 'Memory', writable });
    // A name, a list or a Map would otherwise give the wrong files, or none, without a word.
    if (typeof files !== 'object' || files === null || Symbol.iterator in files) {
      throw new VfsError('EINVAL', "A MemorySource takes its files in an object, as in { 'a.txt': 'text' }.");
    }
    for (const [text, data] of Object.entries(files)) {
      const path = cleanPath(text);
      if (/[/\\]$/.test(text)) this.#add({ path, type: 'directory' });
      else this.#addFile(path, copyFileData(data));
    }
  }

  protected openFound(file: MemoryEntry): VirtualStream {
    return new BytesStream(file.bytes!);
  }

  protected override createFile(path: string): OutputStream {
    return new MemoryOutput((bytes) => this.#addFile(path, bytes));
  }

  protected override replaceAtOnce(path: string, bytes: Bytes): void {
    this.#addFile(path, bytes);
  }

  protected override async linkFound(file: MemoryEntry, path: string): Promise<boolean> {
    // Both would append into any room that is spare.
    const isFull = file.bytes!.length === file.bytes!.buffer.byteLength;
    if (isFull) this.#add({ ...file, path });
    return isFull;
  }

  protected override async removeFound(found: Found): Promise<void> {
    this.names.delete(found.path);
  }

  protected override async removeTree(folder: Found): Promise<void> {
    this.names.delete(folder.path);
  }

  protected override async extendFile(path: string, added: Bytes): Promise<void> {
    const earlier = this.names.get(path)?.bytes;
    if (!earlier) return this.#addFile(path, added);
    // With room to spare, a log is not copied for each line. Open streams end where the earlier bytes do.
    const size = earlier.length + added.length;
    const fits = size <= earlier.buffer.byteLength;
    const bytes = new Uint8Array(fits ? earlier.buffer : new ArrayBuffer(size + (size >>> 1)), 0, size);
    if (!fits) bytes.set(earlier);
    bytes.set(added, earlier.length);
    this.#addFile(path, bytes);
  }

  protected override async renameFound(found: Found, path: string): Promise<void> {
    for (const entry of this.names.subtree(found.path))
      this.#add({ ...entry, path: path + entry.path.slice(found.path.length) });
    this.names.delete(found.path);
  }

  #addFile(path: string, bytes: Bytes): void {
    if (this.names.get(path)?.type === 'directory')
      throw new VfsError('EISDIR', `${quote(path)} is a folder.`, { path });
    this.#add({
      path,
      type: 'file',
      size: bytes.length,
      modified: new Date(),
      version: this.#version++,
      bytes,
    });
  }

  #add(entry: MemoryEntry): void {
    const { path, type } = entry;
    for (let folder = type === 'file' ? folderOf(path) : path; folder !== ''; folder = folderOf(folder)) {
      if (this.names.get(folder)?.type === 'file')
        throw new VfsError('ENOTDIR', `${quote(folder)} is a file.`, { path });
    }
    this.names.set(entry);
  }
}
