import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { VfsError, generateSigningKeys, toText } from '../../index.js';
import { typedPath } from './disk-browser.js';
import type { CallRequest, CallResult } from './protocol.js';
import { exposureOf, uploadFolderOf } from './upload.js';
import type { Work } from './work.js';

const LARGEST_KEY_FILE = 4096;

export function readKey(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > LARGEST_KEY_FILE)
    throw new VfsError('EINVAL', `There is no file with a signing key at “${path}”.`);
  return toText(readFileSync(path)).trim();
}

export const keyPlace = (work: Work, output: string): string =>
  join(dirname(uploadFolderOf(work, output) ?? output), 'publisher.key');

export async function makeKey(work: Work, request: CallRequest<'makeKey'>): Promise<CallResult<'makeKey'>> {
  const path = typedPath(request.path);
  for (const output of [request.output, work.project.output]) {
    const exposure = output && exposureOf(work, path, typedPath(output));
    if (exposure) throw new VfsError('EINVAL', `${exposure} Choose a place outside that folder.`);
  }
  if (existsSync(path))
    throw new VfsError(
      'EEXIST',
      `“${basename(path)}” exists, and a key is never replaced. Choose another name.`,
    );
  if (!statSync(dirname(path), { throwIfNoEntry: false })?.isDirectory())
    throw new VfsError('ENOENT', `There is no folder “${dirname(path)}”. Choose one that exists.`);
  const { signingKey, publicKey } = await generateSigningKeys();
  writeFileSync(path, `${signingKey}\n`, { flag: 'wx', mode: 0o600, flush: true });
  return { path, publicKey };
}
