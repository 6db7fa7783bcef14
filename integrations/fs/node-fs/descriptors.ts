import type { Entry, FileSource, VirtualStream } from '../../../index.js';
import { Call, optionsOf, textOf, wrongArgument } from './call.js';
import type { Changes } from './changes.js';
import { type FileSink, bytesOf, flagOf } from './file-sink.js';
import type { Names } from './names.js';

/** Far above the system's own, so that one given to `node:fs` by mistake is `EBADF` and not some other file. */
let lastDescriptor = 2 ** 30;

/** A folder can be opened too, and has neither `stream` nor `sink`. */
interface OpenFile {
  entry: Entry;
  stream?: VirtualStream;
  sink?: FileSink;
  /** Where a read without a position starts. */
  cursor: number;
}

export type FileOptions =
  string | null | { encoding?: BufferEncoding | null; flag?: string | number; signal?: AbortSignal };

type Position = number | bigint | null | undefined;
type Range = { buffer?: ArrayBufferView; offset?: number; length?: number; position?: Position };

/** Node takes a buffer and three numbers, a buffer and options, or options alone. */
function rangeOf([first, second, length, position]: unknown[]): {
  buffer: ArrayBufferView;
  bytes: Uint8Array;
  position?: number;
} {
  const range = (
    !ArrayBuffer.isView(first)
      ? (first ?? {})
      : typeof second === 'object' && second !== null
        ? { ...second, buffer: first }
        : { buffer: first, offset: second, length, position }
  ) as Range;
  const buffer = range.buffer ?? Buffer.alloc(16_384);
  const offset = range.offset ?? 0;
  const count = range.length ?? buffer.byteLength - offset;
  if (!(offset >= 0 && count >= 0 && offset + count <= buffer.byteLength))
    throw Object.assign(new RangeError('The offset and length lie outside the buffer.'), {
      code: 'ERR_OUT_OF_RANGE',
    });
  const bytes = new Uint8Array(buffer.buffer, buffer.byteOffset + offset, count);
  return { buffer, bytes, position: (range.position ?? -1) < 0 ? undefined : Number(range.position) };
}

/** Unlike a source, Node keeps a byte-order mark. */
function decoded(bytes: Uint8Array, options: FileOptions | undefined): Buffer | string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const { encoding } = optionsOf(options);
  return encoding ? buffer.toString(encoding) : buffer;
}

/** The calls that read bytes, and the files that are open by number. */
export class Descriptors {
  readonly #open = new Map<number, OpenFile>();

  constructor(
    private readonly source: FileSource,
    private readonly names: Names,
    private readonly changes: Changes,
  ) {}

  openSync(path: unknown, flags?: string | number): number {
    const call = new Call('open', textOf(path));
    if (flagOf(call, flags ?? 'r') !== 'r')
      throw call.error('ERR_VFS_UNSUPPORTED', 'a source is written asynchronously');
    const { entry, path: inSource } = this.names.find(call);
    const stream = entry.type === 'file' ? call.run(() => this.source.open(inSource)) : undefined;
    return this.#add({ entry: { ...entry, size: stream?.size ?? 0 }, stream, cursor: 0 });
  }

  async open(path: unknown, flags?: string | number): Promise<number> {
    if (flagOf(new Call('open', textOf(path)), flags ?? 'r') === 'r') return this.openSync(path);
    const sink = await this.changes.openSink(path, flags!);
    return this.#add({ entry: sink.entry, sink, cursor: 0 });
  }

  close(descriptor: number): Promise<void> {
    const call = new Call('close');
    const { stream, sink } = this.#file(call, descriptor);
    this.#open.delete(descriptor);
    return call.run(async () => (stream ?? sink)?.close());
  }

  closeSync(descriptor: number): void {
    const call = new Call('close');
    if (this.#file(call, descriptor).sink)
      throw call.error('ERR_VFS_UNSUPPORTED', 'a source is written asynchronously');
    // Nothing is lost if a file that was only read fails to close.
    this.close(descriptor).catch(() => {});
  }

  entryOf(descriptor: number, syscall = 'fstat'): Entry {
    const { entry, sink } = this.#file(new Call(syscall), descriptor);
    return sink?.entry ?? entry;
  }

  readSync(descriptor: number, ...range: unknown[]): number {
    const { bytes, position } = rangeOf(range);
    const read = this.#readNow(descriptor, bytes.length, position);
    bytes.set(read);
    return read.length;
  }

  async read(
    descriptor: number,
    ...range: unknown[]
  ): Promise<{ bytesRead: number; buffer: ArrayBufferView }> {
    const { buffer, bytes, position } = rangeOf(range);
    const read = await this.#read(descriptor, bytes.length, position);
    bytes.set(read);
    return { bytesRead: read.length, buffer };
  }

  readFileSync(path: unknown, options?: FileOptions): Buffer | string {
    if (typeof path === 'number') return decoded(this.#readNow(path, Infinity), options);
    const [call, inSource] = this.#wholeFile(path);
    return decoded(
      call.run(() => this.source.readFileSync(inSource)),
      options,
    );
  }

  async readFile(path: unknown, options?: FileOptions): Promise<Buffer | string> {
    const { signal } = optionsOf(options);
    signal?.throwIfAborted();
    if (typeof path === 'number') return decoded(await this.#read(path, Infinity), options);
    const [call, inSource] = this.#wholeFile(path);
    return decoded(await call.run(() => this.source.readFile(inSource, { signal })), options);
  }

  /** Takes text with a position and an encoding, or what `read` takes. */
  async write(descriptor: number, ...range: unknown[]): Promise<{ bytesWritten: number; buffer: unknown }> {
    const [data, position, encoding] = range;
    if (typeof data !== 'string' && !ArrayBuffer.isView(data))
      throw wrongArgument('The data must be a string or a Buffer.');
    const piece = rangeOf(
      typeof data === 'string' ? [bytesOf(data, encoding as BufferEncoding), { position }] : range,
    );
    await this.sinkOf(descriptor).write(piece.bytes, piece.position);
    return { bytesWritten: piece.bytes.length, buffer: data };
  }

  sinkOf(descriptor: number): FileSink {
    const call = new Call('write');
    const { sink } = this.#file(call, descriptor);
    if (!sink) throw call.error('EBADF');
    return sink;
  }

  #add(file: OpenFile): number {
    this.#open.set(++lastDescriptor, file);
    return lastDescriptor;
  }

  #file(call: Call, descriptor: number): OpenFile {
    const file = this.#open.get(descriptor);
    if (!file) throw call.error('EBADF');
    return file;
  }

  #wholeFile(path: unknown): [Call, string] {
    const call = new Call('open', textOf(path));
    const { entry, path: inSource } = this.names.find(call);
    if (entry.type === 'directory') throw new Call('read').error('EISDIR');
    return [new Call('read', call.path), inSource];
  }

  /** The cursor moves at once, so that reads which overlap in time follow each other in the file. */
  #startRead<T>(
    descriptor: number,
    most: number,
    position: number | undefined,
    read: (stream: VirtualStream, offset: number, length: number) => T,
  ): T {
    const call = new Call('read');
    const file = this.#file(call, descriptor);
    const { stream, sink, cursor } = file;
    if (!stream) throw call.error(sink ? 'EBADF' : 'EISDIR');
    const offset = position ?? cursor;
    const length = Math.max(0, Math.min(most, stream.size - offset));
    const result = call.run(() => read(stream, offset, length));
    if (position === undefined) file.cursor += length;
    return result;
  }

  #read(descriptor: number, most: number, position?: number): Promise<Uint8Array> {
    return this.#startRead(descriptor, most, position, (stream, ...range) => stream.read(...range));
  }

  #readNow(descriptor: number, most: number, position?: number): Uint8Array {
    return this.#startRead(descriptor, most, position, (stream, ...range) => stream.readSync!(...range));
  }
}
