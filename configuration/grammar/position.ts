import { VfsError, codeOf, explain, messageOf, printable } from '../../lib/errors.js';

/** A line of a configuration file. */
export interface Position {
  /** As the user named it. */
  readonly file: string;
  /** Counted from 1. */
  readonly line: number;
}

/** How a message about a line begins. */
export function describePosition({ file, line }: Position): string {
  return `${printable(file)}, line ${line}`;
}

/** The error for something that is put right by editing the XML. */
export function mistake(at: Position, message: string, cause?: unknown): VfsError {
  const error = new VfsError('ERR_VFS_CONFIG', message, { cause });
  const text = messageOf(explain(error, describePosition(at)));
  const source = cause instanceof VfsError ? cause.source : undefined;
  return new VfsError('ERR_VFS_CONFIG', text, { path: at.file, source, ...(cause ? { cause } : {}) });
}

/** Runs a check on something that was written at `at`, and makes a mistake of its refusal. A limit keeps its code. */
export function checkAt<T>(at: Position, check: () => T): T {
  try {
    return check();
  } catch (error) {
    if (codeOf(error) === 'ERR_VFS_LIMIT') throw explain(error, describePosition(at), { path: at.file });
    throw mistake(at, messageOf(error), error);
  }
}
