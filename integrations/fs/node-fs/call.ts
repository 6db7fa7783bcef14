import { fileURLToPath } from 'node:url';
import { getSystemErrorMap } from 'node:util';
import { VfsError } from '../../../index.js';

/** Node takes an encoding, or options that may name one. */
export function optionsOf<Options extends object>(
  given: Options | string | null | undefined,
): Partial<Options> {
  return typeof given === 'string' ? ({ encoding: given } as object) : (given ?? {});
}

/** The error that Node gives for a wrong argument. */
export const wrongArgument = (message: string, code = 'ERR_INVALID_ARG_TYPE'): Error =>
  Object.assign(new TypeError(message), { code });

/** A path as Node takes it, as text. `jade-vfs:` is the scheme of `import.meta.url` in a module from a source. */
export function textOf(path: unknown): string {
  const url = path as URL | undefined;
  if (url?.protocol === 'jade-vfs:') return decodeURIComponent(url.pathname);
  if (url?.href) return fileURLToPath(url);
  if (ArrayBuffer.isView(path)) return textOf(Buffer.from(path as Uint8Array).toString());
  if (typeof path !== 'string') throw wrongArgument('The path must be a string, a Buffer or a URL.');
  if (path.includes('\0'))
    throw wrongArgument('The path must not hold a NUL character.', 'ERR_INVALID_ARG_VALUE');
  return path;
}

let systemErrors: Map<string, { errno: number; description: string }> | undefined;

/** One call of Node's, as its errors name it. */
export class Call {
  constructor(
    readonly syscall: string,
    readonly path?: string,
    readonly dest?: string,
  ) {}

  /** An error in Node's own shape and words. The library's own codes get the number of `EIO`. */
  error(code: string, reason?: string, cause?: unknown): Error {
    systemErrors ??= new Map(
      [...getSystemErrorMap()].map(([errno, [name, description]]) => [name, { errno, description }]),
    );
    const { syscall, path, dest } = this;
    const { errno = systemErrors.get('EIO')!.errno, description } = systemErrors.get(code) ?? {};
    const paths = [path, dest].flatMap((one) => (one === undefined ? [] : ` '${one}'`)).join(' ->');
    const error = new Error(
      `${code}: ${reason ?? description}, ${syscall}${paths}`,
      cause ? { cause } : undefined,
    );
    return Object.assign(
      error,
      { errno, code, syscall },
      path !== undefined && { path },
      dest !== undefined && { dest },
    );
  }

  /** Runs a step in the source, and gives its failure Node's shape. */
  run<T>(step: () => T): T {
    const fail = (error: unknown): never => {
      throw error instanceof VfsError
        ? this.error(error.code, error.message.replace(/\.$/, ''), error)
        : error;
    };
    try {
      const result = step();
      return typeof (result as Promise<unknown>)?.then === 'function'
        ? ((result as Promise<unknown>).catch(fail) as T)
        : result;
    } catch (error) {
      return fail(error);
    }
  }
}
