import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { VfsError, generateSigningKeys, toText } from '../../index.js';
import type { CallResult } from './protocol.js';

const LARGEST_KEY_FILE = 4096;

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
  if (!statSync(dirname(path), { throwIfNoEntry: false })?.isDirectory())
    throw new VfsError('ENOENT', `There is no folder “${dirname(path)}”. Choose one that exists.`);
  const { signingKey, publicKey } = await generateSigningKeys();
  writeFileSync(path, `${signingKey}\n`, { flag: 'wx', mode: 0o600, flush: true });
  return { path, publicKey };
}
