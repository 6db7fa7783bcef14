/** The library's own codes. A failure of the system keeps the system's code, such as `EMFILE`. */
export type VfsErrorCode =
  | 'ENOENT'
  | 'EISDIR'
  | 'ENOTDIR'
  | 'ENOTEMPTY'
  | 'EEXIST'
  | 'EXDEV'
  | 'EBUSY'
  | 'EROFS'
  | 'EACCES'
  | 'ENOSPC'
  | 'EINVAL'
  | 'EIO'
  | 'ERR_VFS_CORRUPT'
  | 'ERR_VFS_SECRET'
  | 'ERR_VFS_SIGNATURE'
  | 'ERR_VFS_UNSUPPORTED'
  | 'ERR_VFS_CONFIG'
  | 'ERR_VFS_NOT_SYNC'
  | 'ERR_VFS_CHANGED'
  | 'ERR_VFS_MOD'
  | 'ERR_VFS_HTTP'
  | 'ERR_VFS_LIMIT'
  | 'ERR_VFS_CLOSED'
  | 'ERR_VFS_CONFORMANCE'
  | 'ERR_VFS_IMPORT'
  | 'ERR_VFS_ASSET'
  | 'ERR_VFS_CYCLE'
  | 'ERR_VFS_LUA'
  | (string & {});

/** Where a failure happened. */
export interface ErrorPlace {
  /** The path that was asked for. */
  path?: string;
  /** The name of the source that failed. */
  source?: string;
}

/** Every failure of the library. Only a cancelled call rejects with something else: its signal's reason. */
export class VfsError extends Error {
  override readonly name = 'VfsError';
  readonly path: string | undefined;
  readonly source: string | undefined;
  /** With `ERR_VFS_SECRET` from a configuration: the name of the secret that is missing or wrong. */
  declare secretName?: string;

  constructor(
    readonly code: VfsErrorCode,
    message: string,
    details: ErrorPlace & { cause?: unknown } = {},
  ) {
    super(message, 'cause' in details ? { cause: details.cause } : undefined);
    this.path = details.path;
    this.source = details.source;
  }

  /** Holds for the errors of both builds, where `import` and `require` each load one. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    if (this !== VfsError) return Function.prototype[Symbol.hasInstance].call(this, value);
    return (value as Error | undefined)?.name === 'VfsError';
  }
}

/** The `code` of any thrown value. Errors from another realm fail `instanceof`, so this looks only at the shape. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}

/** The message of any thrown value. */
export function messageOf(error: unknown): string {
  return (error as Error | undefined)?.message ?? String(error);
}

/** Replaces the characters that would drive a terminal or reorder a line with visible escapes. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Bidi_C}\u2028\u2029]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** A name as it stands in a message. */
export function quote(name: string): string {
  return `"${printable(name.length > 400 ? `${name.slice(0, 400)}…` : name)}"`;
}

/** `what` is a sentence without its full stop. */
export function corrupt(what: string, cause?: unknown): VfsError {
  const message = `${what}. The data is damaged; download it again or restore a backup.`;
  return new VfsError('ERR_VFS_CORRUPT', message, cause === undefined ? {} : { cause });
}

/**
 * Puts what was being done in front of a failure: `Cannot read "a" from "Base": block 2 …`.
 * The code is kept, and a cancellation passes through untouched.
 */
export function explain(
  error: unknown,
  action: string,
  place: ErrorPlace = {},
  signal?: AbortSignal,
): unknown {
  if ((error as Error | undefined)?.name === 'AbortError') return error;
  if (signal?.aborted && error === signal.reason) return error;
  const known = error instanceof VfsError ? error : undefined;
  const reason = printable(messageOf(error)).replace(/^[A-Z](?=[a-z]*\b)/, (letter) => letter.toLowerCase());
  return new VfsError(codeOf(error) ?? 'EIO', `${action}: ${reason}`, {
    path: place.path ?? known?.path,
    source: place.source ?? known?.source,
    cause: known?.cause ?? error,
  });
}
