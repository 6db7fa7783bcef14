// What a release adds to a build: its settings and its signing key.
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { VfsError, generateSigningKeys, toText } from '../../index.js';
import { typedPath } from './disk-browser.js';
import type { CallResult, Target } from './protocol.js';

const LARGEST_KEY_FILE = 4096;

/** The target in a request, with absolute paths. Equal targets give equal JSON. */
export function targetOf<Given extends Target>(given: Given): Target & Pick<Given, 'output'> {
  const { output, format, encrypt } = given;
  const { partSize, keep, release, deltaFrom = [] } = (format === 'jpak' && given.publishing) || {};
  const older = deltaFrom.length > 0 ? deltaFrom.map((path) => typedPath(path)) : undefined;
  const publishing = { partSize, keep, release, deltaFrom: older };
  return { output: output && typedPath(output), format, encrypt, publishing };
}

export function readKey(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > LARGEST_KEY_FILE)
    throw new VfsError('EINVAL', `There is no file with a signing key at “${path}”.`);
  return toText(readFileSync(path)).trim();
}

export async function makeKey(path: string): Promise<CallResult<'makeKey'>> {
  if (existsSync(path))
    throw new VfsError(
      'EEXIST',
      `“${basename(path)}” exists, and a key is never replaced. Choose another name.`,
    );
  const { signingKey, publicKey } = await generateSigningKeys();
  writeFileSync(path, `${signingKey}\n`, { flag: 'wx', mode: 0o600, flush: true });
  return { path, publicKey };
}
