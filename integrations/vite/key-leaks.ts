// Whoever has a signing key can sign for the game, so a build that would publish one fails.
import { existsSync } from 'node:fs';
import { type FileSource, HardDiskSource, VfsError, printable } from '../../index.js';

const SIGNING_KEY = /ed25519-secret:[\da-f]{64}/i;
const KEY_LENGTH = 79;
/** A key's file, or a few settings. To read all of a large game twice would slow every build. */
const SMALL_FILE = 4096;

/** `where` begins a sentence. */
export function refuseKeyIn(where: string, contents: string | Uint8Array): void {
  // PowerShell saves a command's output as UTF-16.
  const text =
    typeof contents === 'string' ? contents : Buffer.from(contents).toString('latin1').replaceAll('\0', '');
  if (!SIGNING_KEY.test(text)) return;
  const advice = 'Keep it only in JADE_VFS_SIGNING_KEY, and use that in no code of the page.';
  throw new VfsError(
    'ERR_VFS_SECRET',
    `${printable(where)} holds a signing key, which the build would publish. ${advice}`,
  );
}

export async function refuseKeysAmong(source: FileSource, name: string): Promise<void> {
  const small = source.getFiles('', { recurse: true }).filter((path) => {
    const size = source.stat(path)?.size ?? 0;
    return size >= KEY_LENGTH && size <= SMALL_FILE;
  });
  for await (const { path, bytes } of source.readFiles(small)) refuseKeyIn(`"${path}" in ${name}`, bytes);
}

export async function refuseKeysInPublic(folder: string): Promise<void> {
  if (!existsSync(folder)) return;
  const source = new HardDiskSource(folder);
  await refuseKeysAmong(source, 'the public folder').finally(() => source.close());
}
