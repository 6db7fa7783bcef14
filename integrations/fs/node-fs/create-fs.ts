import nodeFs from 'node:fs';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { type FileSource, VfsError } from '../../../index.js';
import { Call, optionsOf, textOf } from './call.js';
import { withCallback } from './callbacks.js';
import { Changes } from './changes.js';
import { Descriptors, type FileOptions } from './descriptors.js';
import { Dir } from './dir.js';
import { WriteStream } from './file-sink.js';
import { type NameOptions, Names, type StatOptions } from './names.js';

type Reading =
  'access' | 'lstat' | 'open' | 'opendir' | 'readFile' | 'readdir' | 'readlink' | 'realpath' | 'stat';
type ByDescriptor = 'close' | 'exists' | 'fstat' | 'read';
type Writing =
  'appendFile' | 'copyFile' | 'mkdir' | 'rename' | 'rm' | 'rmdir' | 'truncate' | 'unlink' | 'writeFile';
type Streams = 'createReadStream' | 'createWriteStream';

/** The part of `node:fs` that `createFs` gives. */
export type SourceFs = Pick<
  typeof nodeFs,
  Reading | ByDescriptor | `${Reading | ByDescriptor}Sync` | Writing | 'write' | Streams | 'constants'
> & { promises: Pick<typeof nodeFs.promises, Reading | Writing | 'constants'> };

type Calls = Record<string, (...parameters: never[]) => unknown>;
type AsyncCalls = Record<string, (...parameters: never[]) => Promise<unknown>>;

/** Libraries often take hold of these without ever calling them. */
const NOT_IN_SOURCES = ['chmod', 'chown', 'link', 'symlink', 'utimes'];

const mapped = <From, To>(
  calls: Record<string, From>,
  map: (call: From, name: string) => To,
  suffix = '',
): Record<string, To> =>
  Object.fromEntries(Object.entries(calls).map(([name, call]) => [name + suffix, map(call, name)]));

const asAsync = (calls: Calls): AsyncCalls =>
  mapped(
    calls,
    (call) =>
      async (...parameters: never[]) =>
        call(...parameters),
  );

const refusing =
  (syscall: string, reason: string) =>
  (path: unknown): never => {
    throw new Call(syscall, typeof path === 'number' ? undefined : textOf(path)).error(
      'ERR_VFS_UNSUPPORTED',
      reason,
    );
  };

/** As Node's `FileHandle`, through the calls that take a descriptor. */
function handleOf(fs: SourceFs, calls: AsyncCalls, fd: number): object {
  let closing: Promise<unknown> | undefined;
  const close = (): Promise<unknown> => (closing ??= calls.close(fd as never));
  const { fstat: stat, read, readFile, write, writeFile, appendFile } = calls;
  const createReadStream = (options?: object): nodeFs.ReadStream =>
    fs.createReadStream('', { ...options, fd, fs: { read: fs.read, close: withCallback(close) } } as object);
  return {
    ...mapped({ stat, read, readFile, write, writeFile, appendFile }, (call) =>
      call.bind(undefined, fd as never),
    ),
    fd,
    close,
    [Symbol.asyncDispose]: close,
    createReadStream,
    readLines: (options?: object) =>
      createInterface({ input: createReadStream(options), crlfDelay: Infinity }),
  };
}

/**
 * An object for libraries that take an `fs`. It has Node's reading calls in all their forms, and the async writing
 * calls. Its root is `/`, where relative paths start too. The caller still closes the source.
 */
export function createFs(source: FileSource): SourceFs {
  if (typeof source?.stat !== 'function')
    throw new VfsError('EINVAL', 'createFs() takes a FileSource. If the source is a promise, await it.');
  const names = new Names(source);
  const changes = new Changes(source, names);
  const files = new Descriptors(source, names, changes);

  const lookUps = {
    access: names.access.bind(names),
    lstat: names.stat.bind(names, 'lstat'),
    stat: names.stat.bind(names, 'stat'),
    readlink: names.readlink.bind(names),
    realpath: names.realpath.bind(names),
    readdir: (path: unknown, options?: NameOptions) => names.readdir(path, options),
    opendir: (path: unknown, options?: NameOptions) =>
      new Dir(textOf(path), names.readdir(path, { ...optionsOf(options), withFileTypes: true }, 'opendir')),
  };
  const fstat = (fd: number, options?: StatOptions): unknown => names.statsOf(files.entryOf(fd), options);
  const writeWhole = (flag: string) => (path: unknown, data: unknown, options?: FileOptions) =>
    typeof path === 'number'
      ? files.sinkOf(path).writeAll(data, optionsOf(options).encoding)
      : changes.writeFile(path, data, options, flag);
  const writes = {
    writeFile: writeWhole('w'),
    appendFile: writeWhole('a'),
    copyFile: changes.copyFile.bind(changes),
    mkdir: changes.mkdir.bind(changes),
    rename: changes.rename.bind(changes),
    rm: changes.rm.bind(changes),
    rmdir: changes.rmdir.bind(changes),
    truncate: changes.truncate.bind(changes),
    unlink: changes.unlink.bind(changes),
    ...Object.fromEntries(
      NOT_IN_SOURCES.map((name) => [
        name,
        refusing(name, 'a source has no links, owners, modes or times to set'),
      ]),
    ),
  };
  const byPath = asAsync({ ...lookUps, ...writes, readFile: files.readFile.bind(files) });
  const byDescriptor = asAsync({
    fstat,
    open: files.open.bind(files),
    close: files.close.bind(files),
    read: files.read.bind(files),
    write: files.write.bind(files),
  });
  const exists = async (path: unknown): Promise<boolean> => names.exists(path);

  const fs = {
    ...mapped({ ...lookUps, fstat }, (call) => call, 'Sync'),
    ...mapped(
      { ...writes, write: files.write },
      (_, name) => refusing(name, `a source is written asynchronously. Use promises.${name}()`),
      'Sync',
    ),
    ...mapped({ ...byPath, ...byDescriptor }, (call) => withCallback(call)),
    existsSync: names.exists.bind(names),
    openSync: files.openSync.bind(files),
    closeSync: files.closeSync.bind(files),
    readSync: files.readSync.bind(files),
    readFileSync: files.readFileSync.bind(files),
    read: withCallback(byDescriptor.read, ['bytesRead', 'buffer']),
    write: withCallback(byDescriptor.write, ['bytesWritten', 'buffer']),
    close: (
      fd: number,
      callback = (error: unknown): void => void (error && process.emitWarning(error as Error)),
    ) => withCallback(byDescriptor.close)(fd, callback),
    exists: Object.assign(
      (path: unknown, callback: (exists: boolean) => void) => void setImmediate(callback, names.exists(path)),
      { [promisify.custom]: exists },
    ),
    // Node's own stream, on these descriptors.
    createReadStream: (path: unknown, options?: string | { fd?: number }) =>
      nodeFs.createReadStream(optionsOf(options).fd ? '' : textOf(path), {
        fs,
        ...optionsOf(options),
      } as object),
    createWriteStream(
      path: unknown,
      options?: string | { flags?: string; fd?: number; start?: number },
    ): WriteStream {
      const { flags = 'w', fd, start, ...rest } = optionsOf(options);
      if (fd !== undefined || start)
        refusing('open', 'a write stream takes neither "fd" nor "start"')(path ?? '');
      return new WriteStream(textOf(path), () => changes.openSink(path, flags), rest);
    },
    promises: {
      ...byPath,
      open: async (path: unknown, flags?: string) =>
        handleOf(fs, { ...byPath, ...byDescriptor }, await files.open(path, flags)),
      constants: nodeFs.constants,
    },
    constants: nodeFs.constants,
  } as unknown as SourceFs;
  for (const realpath of [fs.realpath, fs.realpathSync]) Object.assign(realpath, { native: realpath });
  return fs;
}
