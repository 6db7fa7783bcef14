import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { VfsError, generateSigningKeys, toText } from '../../index.js';
import { typedPath } from './disk-browser.js';
import type { CallRequest, CallResult } from './protocol.js';
import { exposureOf } from './upload.js';
import type { Work } from './work.js';

const LARGEST_KEY_FILE = 4096;

export function readKey(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > LARGEST_KEY_FILE)
    throw new VfsError('EINVAL', `There is no file with a signing key at “${path}”.`);
  return toText(readFileSync(path)).trim();
}

/** Says so, if the key would be uploaded with this output, or with the project's. */
const exposureWithAny = (work: Work, keyFile: string, output: string | undefined): string | undefined =>
  [output, work.project.output].map((one) => one && exposureOf(work, keyFile, typedPath(one))).find(Boolean);

/** In the nearest folder above the output that is not uploaded. */
export function keyPlace(work: Work, output: string): string {
  for (let folder = dirname(output); ; folder = dirname(folder)) {
    const path = join(folder, 'publisher.key');
    if (!exposureWithAny(work, path, output) || folder === dirname(folder)) return path;
  }
}

export async function makeKey(work: Work, request: CallRequest<'makeKey'>): Promise<CallResult<'makeKey'>> {
  const path = typedPath(request.path);
  const exposure = exposureWithAny(work, path, request.output);
  if (exposure) throw new VfsError('EINVAL', `${exposure} Choose a place outside that folder.`);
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
