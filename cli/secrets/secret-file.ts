import { readTextFile, unusableFile } from '../arguments/text-file.js';

/** The one line of a file, without the white space that editors and `echo` put around it. */
export function readSecretFile(path: string): string {
  const secret = readTextFile('secret file', path).trim();
  if (secret !== '' && !/[\0\r\n]/.test(secret)) return secret;
  const fault = secret === '' ? 'it is empty' : 'it is not one line of text';
  const reason = `${fault}. It should hold only a password, or a key from "jade-vfs keygen"`;
  throw unusableFile('secret file', path, reason, 'ERR_VFS_SECRET');
}
