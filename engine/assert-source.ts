import { type FileSource, VfsError } from '../index.js';

/** Refuses what is often passed by mistake, such as a folder's path or a promise. `user` starts the message. */
export function assertSource(source: FileSource, user: string): void {
  if (typeof source?.readFile === 'function') return;
  throw new VfsError('EINVAL', `${user} needs a FileSource, such as the Vfs of \`await loadVfs(…)\`.`);
}
