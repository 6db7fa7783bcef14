import type { FileSource, ReadOptions, VfsError, VirtualStream } from '../../index.js';
import type { ReadGate } from './read-gate.js';

type Calls = Pick<
  FileSource,
  'readFile' | 'readFileSync' | 'readFiles' | 'preload' | 'prefetch' | 'open' | 'close'
>;

interface Observer {
  gate: ReadGate;
  onMissing(path: string): void;
  /** Awaited before the source closes. */
  onClose(): Promise<void>;
}

function gated(stream: VirtualStream, path: string, gate: ReadGate): VirtualStream {
  const read = stream.read.bind(stream);
  stream.read = async (offset, length, options) => {
    const held = gate.pass(path, options?.signal);
    if (held) await held;
    return read(offset, length, options);
  };
  return stream;
}

/**
 * Puts calls of its own on the one source, so that no other game pays for a look at whether it is watched. Returns a
 * function that takes them off.
 */
export function intercept(source: FileSource, { gate, onMissing, onClose }: Observer): () => void {
  const { readFile, readFileSync, readFiles, preload, prefetch, open, close } = source;
  const noted = (error: unknown, path = (error as VfsError)?.path): unknown => {
    if ((error as VfsError)?.code === 'ENOENT' && path !== undefined) onMissing(path);
    return error;
  };
  const noting = <T>(path: string, read: () => T): T => {
    try {
      return read();
    } catch (error) {
      throw noted(error, path);
    }
  };
  /** One call is one step, whatever it names. */
  const asOneRead =
    (fetchAll: Calls['preload']): Calls['preload'] =>
    async (paths, options) => {
      const held = gate.pass([paths].flat().slice(0, 3).join(', '), options?.signal);
      if (held) await held;
      return fetchAll.call(source, paths, options).catch((error) => Promise.reject(noted(error)));
    };
  const calls: Record<keyof Calls, unknown> = {
    async readFile(path: string, options?: ReadOptions) {
      const held = gate.pass(path, options?.signal);
      if (held) await held;
      return readFile
        .call(source, path, options as never)
        .catch((error) => Promise.reject(noted(error, path)));
    },
    async *readFiles(...[paths, options]: Parameters<Calls['readFiles']>) {
      try {
        for await (const file of readFiles.call(source, paths, options)) {
          await gate.pass(file.path, options?.signal);
          options?.signal?.throwIfAborted();
          yield file;
        }
      } catch (error) {
        throw noted(error);
      }
    },
    preload: asOneRead(preload),
    prefetch: asOneRead(prefetch),
    readFileSync: (path: string, options: never) =>
      noting(path, () => readFileSync.call(source, path, options)),
    open: (path: string) =>
      gated(
        noting(path, () => open.call(source, path)),
        path,
        gate,
      ),
    async close() {
      const goodbye = onClose();
      await Promise.all([close.call(source), goodbye]);
    },
  };
  const before = Object.keys(calls).map(
    (name) => [name, Object.getOwnPropertyDescriptor(source, name)] as const,
  );
  Object.assign(source, calls);
  return () => {
    for (const [name, own] of before) {
      if (own) Object.defineProperty(source, name, own);
      else Reflect.deleteProperty(source, name);
    }
  };
}
