// Tells the cache and `checkForUpdate` of a build's later releases.
import { type LoadOptions, VfsError } from 'jade-vfs';
import { headersFor } from '../../../io/http/http-options.js';
import type { LatestRelease, ReleaseFeed } from '../../../io/http/release-feed.js';
import type { ReleaseFacts } from './release-facts.js';
import { type ReleaseFile, parseReleaseFile, withoutHash } from './release-file.js';
import { fetchScripts, reload } from './switching.js';

const releaseFileUrl = ({ releaseFile, url }: ReleaseFacts): URL => new URL(releaseFile, url);

async function fetchReleaseFile(url: URL, options: LoadOptions, signal?: AbortSignal): Promise<ReleaseFile> {
  const { fetch: send = fetch, timeout = 30_000 } = options;
  const stop = new AbortController();
  const abort = (): void => stop.abort(new Error(`No answer came for ${timeout} ms.`));
  const timer = setTimeout(abort, Math.min(timeout, 2 ** 31 - 1));
  signal?.throwIfAborted();
  signal?.addEventListener('abort', abort);
  try {
    const headers = headersFor(url.href, options);
    const response = await send(url.href, { cache: 'no-store', headers, signal: stop.signal });
    const release = parseReleaseFile(await response.text());
    if (response.ok && release) return release;
    throw new Error(`The host answered ${response.status} without it. Upload it with the rest of the build.`);
  } catch (cause) {
    signal?.throwIfAborted();
    const message = `The newest release cannot be read from ${url.href}: ${(cause as Error).message}`;
    throw new VfsError('ERR_VFS_HTTP', message, { cause });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  }
}

/** Whether it is the release that this page belongs to. */
export const isOwn = (release: ReleaseFile, { build, assets }: ReleaseFacts): boolean =>
  build === undefined ? release.assets === assets : release.build === build;

/** The archives of a release, with nothing to do for its scripts. */
export function archivesOf({ archives }: ReleaseFile, facts: ReleaseFacts): LatestRelease {
  return { archives: archives.map((path) => new URL(path, releaseFileUrl(facts)).href) };
}

/** `onFetched` hears of a release whose files the cache has got. */
export function feedOf(
  facts: ReleaseFacts,
  options: LoadOptions,
  onFetched?: (release: ReleaseFile) => void,
): ReleaseFeed {
  const folder = new URL('.', facts.url).href;
  return {
    seriesOf: (url) => (new URL('.', url).href === folder ? withoutHash(url.href) : undefined),
    async latest(signal) {
      const release = await fetchReleaseFile(releaseFileUrl(facts), options, signal);
      if (isOwn(release, facts)) return undefined;
      let hasScripts = false;
      const download = async (stop?: AbortSignal): Promise<void> => {
        onFetched?.(release);
        if (!hasScripts) await fetchScripts(stop);
        hasScripts = true;
      };
      return { ...archivesOf(release, facts), download };
    },
    apply: reload,
  };
}
