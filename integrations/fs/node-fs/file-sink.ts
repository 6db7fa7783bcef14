import { constants } from 'node:fs';
import { Writable } from 'node:stream';
import type { Entry, FileOutput, FileSource } from '../../../index.js';
import { SerialQueue } from '../../../lib/tasks/serial-queue.js';
import { Call, wrongArgument } from './call.js';

/** The ways in which a source's file can be opened. */
export type Flag = 'r' | 'w' | 'wx' | 'a' | 'ax';

/** A flag of Node's, as text or as a number. Those that change a file in place are refused. */
export function flagOf(call: Call, flags: string | number): Flag {
  const { O_WRONLY, O_RDWR, O_APPEND, O_TRUNC, O_EXCL } = constants;
  const has = (bits: number): boolean => ((flags as number) & bits) !== 0;
  const text =
    typeof flags !== 'number'
      ? flags.replace('s', '').replace(/^x(.)/, '$1x')
      : !has(O_WRONLY | O_RDWR)
        ? 'r'
        : `${has(O_APPEND) && !has(O_TRUNC) ? 'a' : has(O_TRUNC | O_EXCL) ? 'w' : 'r+'}${has(O_EXCL) ? 'x' : ''}${has(O_RDWR) ? '+' : ''}`;
  if (/^(r|[wa]x?)$/.test(text)) return text as Flag;
  if (!text.includes('+')) throw wrongArgument(`The flag '${flags}' is not known.`, 'ERR_INVALID_ARG_VALUE');
  throw call.error('ERR_VFS_UNSUPPORTED', "a source's file is either read, or written from its start or end");
}

export function bytesOf(data: unknown, encoding?: BufferEncoding | null): Uint8Array {
  if (typeof data === 'string') return Buffer.from(data, encoding ?? 'utf8');
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  throw wrongArgument('The data must be a string, a Buffer, a typed array or a DataView.');
}

/** A file that is written in order. An `output` shows when it is closed; without one, each piece is appended at once. */
export class FileSink {
  readonly #queue = new SerialQueue();

  constructor(
    private readonly source: FileSource,
    private readonly path: string,
    private readonly output: FileOutput | undefined,
    private size: number,
  ) {}

  get entry(): Entry {
    const { source, path, size } = this;
    return {
      path,
      name: path.slice(path.lastIndexOf('/') + 1),
      type: 'file',
      size,
      source,
      modified: new Date(),
    };
  }

  write(bytes: Uint8Array, position?: number): Promise<void> {
    return this.#inTurn(() => this.#write(bytes, position));
  }

  /** Text, bytes, or an iterable of those. */
  async writeAll(data: unknown, encoding?: BufferEncoding | null, signal?: AbortSignal): Promise<void> {
    const isPieces =
      typeof data === 'object' &&
      data &&
      !ArrayBuffer.isView(data) &&
      (Symbol.asyncIterator in data || Symbol.iterator in data);
    const pieces = isPieces ? (data as Iterable<unknown>) : [bytesOf(data, encoding)];
    return this.#inTurn(async () => {
      for await (const piece of pieces) {
        signal?.throwIfAborted();
        await this.#write(bytesOf(piece, encoding));
      }
    });
  }

  close(): Promise<void> {
    return this.#inTurn(async () => new Call('close').run(() => this.output?.close()));
  }

  async abort(): Promise<void> {
    await this.output?.abort();
  }

  /** A step that fails gives the output up, so that closing it does not put a part in place of the old file. */
  #inTurn(step: () => Promise<void>): Promise<void> {
    const result = this.#queue.run(step);
    void this.#queue.run(() => result.catch((error) => this.output?.abort(error)));
    return result;
  }

  async #write(bytes: Uint8Array, position?: number): Promise<void> {
    const call = new Call('write');
    if (this.output && (position ?? this.size) !== this.size)
      throw call.error('ERR_VFS_UNSUPPORTED', "a source's file is written in order, without gaps");
    this.size += bytes.length;
    await call.run(() => this.output?.write(bytes) ?? this.source.appendFile(this.path, bytes));
  }
}

/** As `fs.WriteStream`. The file is in place by `finish`, and one that is destroyed before leaves the old file. */
export class WriteStream extends Writable {
  bytesWritten = 0;
  #sink: FileSink | undefined;

  constructor(
    readonly path: string,
    private readonly open: () => Promise<FileSink>,
    {
      encoding,
      highWaterMark,
      signal,
    }: { encoding?: BufferEncoding; highWaterMark?: number; signal?: AbortSignal },
  ) {
    super({ defaultEncoding: encoding, highWaterMark, signal });
  }

  get pending(): boolean {
    return !this.#sink;
  }

  close(callback?: () => void): void {
    if (callback && this.closed) return process.nextTick(callback);
    if (callback) this.once('close', callback);
    if (!this.writableEnded) this.end();
  }

  override _construct(done: (error?: Error) => void): void {
    this.open().then((sink) => {
      this.#sink = sink;
      done();
      process.nextTick(() => ['open', 'ready'].forEach((event) => this.emit(event)));
    }, done);
  }

  override _writev(chunks: { chunk: Buffer }[], done: (error?: Error) => void): void {
    const bytes = Buffer.concat(chunks.map(({ chunk }) => chunk));
    this.#sink!.write(bytes).then(() => {
      this.bytesWritten += bytes.length;
      process.nextTick(done);
    }, done);
  }

  override _final(done: (error?: Error) => void): void {
    this.#sink!.close().then(() => process.nextTick(done), done);
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    Promise.resolve(this.#sink?.abort()).then(() => process.nextTick(done, error), done);
  }
}
