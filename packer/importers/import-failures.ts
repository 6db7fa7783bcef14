// Words what went wrong in importing.
import { VfsError, codeOf, explain, messageOf, quote } from '../../lib/errors.js';

/** One reason why an importer failed, on one file or on several together. */
export interface Failure {
  importer: string;
  paths: readonly string[];
  reason: unknown;
}

/** So many names are spelled out for one reason. */
const MOST_NAMES = 100;

function namesOf(paths: readonly string[], most: number): string {
  const rest = paths.length > most ? ` and ${paths.length - most} more` : '';
  return paths.slice(0, most).map(quote).join(', ') + rest;
}

/** A failure of several files together says nothing of any one, so a few names are enough. */
export function errorOf({ importer, paths, reason }: Failure, mostNames = 3): VfsError {
  const where = paths.length > 0 ? ` on ${namesOf(paths, mostNames)}` : '';
  const { message } = explain(reason, `The importer ${quote(importer)} fails${where}`) as Error;
  const code = codeOf(reason) === 'ERR_VFS_LIMIT' ? 'ERR_VFS_LIMIT' : 'ERR_VFS_IMPORT';
  return new VfsError(code, message, { path: paths[0], cause: reason });
}

/** One error that names them all. With several, its cause is an `AggregateError`. */
export function errorOfAll(failures: readonly Failure[]): VfsError {
  const errors = failures.map((failure) => errorOf(failure));
  if (errors.length === 1) return errors[0];
  const byReason = new Map<string, Failure & { paths: string[] }>();
  for (const failure of failures) {
    const key = `${failure.importer}\0${messageOf(failure.reason)}`;
    if (!byReason.has(key)) byReason.set(key, { ...failure, paths: [] });
    byReason.get(key)!.paths.push(...failure.paths.slice(0, MOST_NAMES));
  }
  const sentences = [...byReason.values()].map((alike) =>
    errorOf(alike, MOST_NAMES).message.replace(/\.?$/, '.'),
  );
  const code = errors.every((error) => error.code === 'ERR_VFS_LIMIT') ? 'ERR_VFS_LIMIT' : 'ERR_VFS_IMPORT';
  return new VfsError(code, `${errors.length} imports fail. ${sentences.join(' ')}`, {
    path: errors[0].path,
    cause: new AggregateError(errors),
  });
}
