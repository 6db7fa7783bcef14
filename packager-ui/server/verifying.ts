import { basename } from 'node:path';
import { type CommonOptions, type Problem, verify as verifySource } from '../../index.js';
import type { CallRequest, CallResult } from './protocol.js';
import type { Work } from './work.js';

/** The library's message says which block failed which test, and that helps nobody who must restore the file. */
export function plainly({ code, message, path, source }: Partial<Problem>): string {
  return code === 'ERR_VFS_CORRUPT' && path ? `“${path}” in “${source}” is damaged.` : message!;
}

/** Without a path: the archive or configuration that was opened, or else the files of the work. */
export async function verify(
  work: Work,
  request: CallRequest<'verify'>,
  job: CommonOptions,
): Promise<CallResult<'verify'>> {
  const path = request.path ?? (['archive', 'configuration'].includes(work.kind) ? work.location : undefined);
  if (!path) await work.refresh(job.signal);
  const { files, size, unchecked, problems } = await (path
    ? work.inputs.using(path, (source) => verifySource(source, job))
    : verifySource(work.open.source, job));
  const scopes = {
    archive: work.history.undo && 'This is the archive as it is saved, without your changes.',
    configuration: 'These are the files of every layer, hidden ones too, without your changes.',
  };
  return {
    ...{ files, size, unchecked },
    name: path ? basename(path) : work.name,
    scope: (!request.path && scopes[work.kind as keyof typeof scopes]) || undefined,
    problems: problems.map(plainly),
    isDamaged: problems.some(({ code }) => code === 'ERR_VFS_CORRUPT'),
  };
}
