// The option `previous`: finds the heads of the release that is published.
import { readFile } from 'node:fs/promises';
import { posix, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { VfsError, type Warning } from '../../index.js';
import { RELEASE_FILE, parseReleaseFile, withoutHash } from './page/release-file.js';

const LONGEST_WAIT_MS = 30_000;

/** A page's address stands for its folder. */
function releaseFileOf(site: string | URL, root: string): URL {
  const url = /^(https?|file):/i.test(String(site))
    ? new URL(site)
    : pathToFileURL(resolve(root, String(site)));
  const folder = url.pathname.replace(/\/([^/]+\.html|jade-vfs-release\.json)?$/, '');
  return new URL(`${folder}/${RELEASE_FILE}`, url);
}

/** Empty if there is no such file. */
async function textAt(url: URL): Promise<string> {
  if (url.protocol === 'file:')
    return readFile(url, 'utf8').catch((error) => (error.code === 'ENOENT' ? '' : Promise.reject(error)));
  const response = await fetch(url, { cache: 'no-store', signal: AbortSignal.timeout(LONGEST_WAIT_MS) });
  // Some hosts answer 403 for what they lack.
  if (response.ok || [403, 404, 410].includes(response.status)) return response.text();
  throw new Error(`the host answered ${response.status}`);
}

/** The path or URL of each head, by its name without the hash. A site that has no release yet has none. */
export async function publishedHeads(
  site: string | URL,
  root: string,
  warn: (warning: Warning) => void,
): Promise<Map<string | undefined, string>> {
  const url = releaseFileOf(site, root);
  const placeOf = (file: URL): string => (file.protocol === 'file:' ? fileURLToPath(file) : file.href);
  const shown = url.protocol === 'file:' ? placeOf(url) : url.origin + url.pathname;
  const text = await textAt(url).catch((cause) => {
    const reason = cause.cause?.code ?? cause.message.replaceAll(url.href, shown);
    const message = `"previous" cannot be read at ${shown} (${reason}). To build without it, leave it out.`;
    throw new VfsError(url.protocol === 'file:' ? 'EIO' : 'ERR_VFS_HTTP', message, { cause });
  });
  const release = parseReleaseFile(text);
  if (!release) warn({ message: `There is no release at ${shown}, so this build starts afresh.` });
  // It may name nothing outside the site, whose bytes would then be published.
  const heads = (release?.archives ?? []).map((path) => new URL(path, url));
  const inSite = heads.filter(({ href }) => href.startsWith(new URL('.', url).href));
  return new Map(inSite.map((head) => [withoutHash(posix.basename(head.pathname)), placeOf(head)]));
}
