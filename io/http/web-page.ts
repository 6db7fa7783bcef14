import { decodeText } from '../../lib/bytes/bytes.js';
import { VfsError } from '../../lib/errors.js';
import { displayUrl, lastPartOf } from '../../lib/paths/location.js';
import { type Answer, type HttpClient, Setback } from './http-client.js';

const SEARCHED_BYTES = 65536;

/**
 * Throws if what came in a file's place is a web page. Vite and hosts of single-page apps send index.html for what
 * they lack, while a login page says nothing of the file. The bytes decide, since some hosts label archives text/html.
 * With `mayBePortal`, the page counts as a server that is out of reach.
 */
export function refuseWebPage(
  { url, options }: HttpClient,
  { movedTo = url }: Answer,
  head: Uint8Array,
  mayBePortal: boolean,
): void {
  const text = decodeText(head.subarray(0, SEARCHED_BYTES));
  if (!/^\s*<(!doctype )?html/i.test(text)) return;
  const path = displayUrl(url);
  const what = 'The server answered with a web page';
  if (mayBePortal)
    throw new VfsError('ERR_VFS_HTTP', `${what}, as a Wi-Fi portal does.`, { cause: new Setback(what) });
  if (lastPartOf(displayUrl(movedTo)) !== lastPartOf(path) || /type=["']?password/i.test(text))
    throw new VfsError('ERR_VFS_HTTP', `${what} (${displayUrl(movedTo)}). It may need a login.`);
  options.onWarning?.({ message: `${what}, so ${path} is taken to be missing.`, path });
  throw new VfsError('ENOENT', `${what}: there is no such file.`);
}
