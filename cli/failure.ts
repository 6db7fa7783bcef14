import type { CommanderError } from 'commander';
import { type FileSource, Vfs, VfsError } from '../index.js';
import type { Terminal } from './output/terminal.js';

/** A command line that cannot be right, whatever is on the disk. Its exit status is 2. */
export class UsageError extends Error {
  readonly code = 'ERR_USAGE';

  /** Commander's complaint as a sentence, with where to find the help. */
  static fromCommander(error: CommanderError, command: string): UsageError {
    const [, complaint, suggestion] = /^(?:error: )?(.*?)\.?(?:\n\((Did you mean .*)\))?$/s.exec(
      error.message,
    )!;
    // The nearest spelling is "pack", which does the opposite.
    const advice = /^unknown command 'un(pack|zip)'/.test(complaint) ? 'Did you mean extract?' : suggestion;
    const sentence = `${complaint[0].toUpperCase()}${complaint.slice(1)}.`;
    return new UsageError([sentence, advice, `See "${command} --help".`].filter(Boolean).join(' '));
  }
}

/** The same failure, with one more sentence that only the command line can give. */
export function withAdvice(error: VfsError, advice: string): VfsError {
  const { code, message, path, source, cause } = error;
  return new VfsError(code, `${message} ${advice}`, { path, source, cause });
}

/** Whether a thrown value is the library's error with this code. */
export function hasCode(error: unknown, code: string): error is VfsError {
  return error instanceof VfsError && error.code === code;
}

/** A source that cannot be listed has nothing to suggest, and that must not hide the miss itself. */
function nearestFile(source: FileSource, path: string): string | undefined {
  try {
    // A file that a patch deletes was spelled right.
    return source instanceof Vfs && source.which(path).length > 0 ? undefined : source.suggest(path);
  } catch {
    return undefined;
  }
}

/** Runs `use`, and if it misses one of `paths`, names the file that was most likely meant. */
export async function suggesting<T>(
  source: FileSource,
  paths: readonly string[],
  use: () => T | Promise<T>,
): Promise<T> {
  try {
    return await use();
  } catch (error) {
    if (!hasCode(error, 'ENOENT') || !paths.includes(error.path!)) throw error;
    const suggestion = nearestFile(source, error.path!);
    if (suggestion === undefined) throw error;
    throw Object.assign(withAdvice(error, `Did you mean "${suggestion}"?`), { suggestion });
  }
}

/** Fails for a path that is not there, with the library's own account of why and the nearest name. */
export function reportMiss(source: FileSource, path: string): Promise<void> {
  return suggesting(source, [path], () => source.open(path).close());
}

/** Prints a failure, and gives its exit status. */
export function reportFailure(error: unknown, terminal: Terminal): number {
  const { code, message = String(error), path, source, suggestion, stack } = Object(error);
  terminal.note(`error: ${message}`);
  // Every failure that was foreseen has a code. For the rest, the stack is what a bug report needs.
  if (code === undefined && typeof stack === 'string') {
    stack
      .split('\n')
      .filter((line) => /^\s+at /.test(line))
      .forEach((line) => terminal.note(line));
  }
  terminal.print({ error: { code: code ?? 'ERR_UNEXPECTED', message, path, source, suggestion } }, []);
  return error instanceof UsageError ? 2 : 1;
}
