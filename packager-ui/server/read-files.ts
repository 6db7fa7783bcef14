// What the reads of a running game say about the files of the work.
import { VfsError } from '../../index.js';
import type { LiveSession } from './live-session.js';
import type { CallResult } from './protocol.js';
import type { Work } from './work.js';

/** Largest first. What an importer made in one go stays or goes together. */
export function unreadIn({ catalogue }: Work, { read }: LiveSession): CallResult<'unread'> {
  const files = [...catalogue.files.values()];
  const used = files.filter(({ key }) => read.has(key));
  const needed = new Set(used.map(({ path }) => path));
  for (const { from, made } of catalogue.imports)
    if (from.length === 0 || made.some((path) => needed.has(path))) made.forEach((path) => needed.add(path));
  const unread = files.filter(({ path }) => !needed.has(path));
  return { paths: unread.sort((a, b) => b.size - a.size).map(({ path }) => path), read: used.length };
}

export function useReadOrder(work: Work, { read }: LiveSession): Promise<void> {
  const paths = new Map([...work.catalogue.files.values()].map(({ key, path }) => [key, path]));
  const order = [...read]
    .flatMap((key) => paths.get(key) ?? [])
    .map((path) => (path.includes(':') ? `/${path}` : path));
  if (order.length === 0)
    throw new VfsError('EINVAL', `The game has read none of the files of “${work.name}”.`);
  return work.change('Took the order in which the game reads', { order });
}
