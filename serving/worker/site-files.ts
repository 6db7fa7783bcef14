// A relayed prefix may be a folder of the site too, as `assets/` is in a build by Vite, with its scripts and archives.

const ARCHIVE = /(\.jpak|-[\da-f]{16,}\.bin)($|\?)/;
const CODE = ['script', 'style', 'worker', 'sharedworker'];

/** Answers in place of the worker's other listeners, which no longer can. What they have stored serves offline. */
export async function askSite(request: Request): Promise<Response> {
  const stored = (): Promise<Response | undefined> =>
    caches.match(request, { ignoreVary: true }).catch(() => undefined);
  // Stored code belongs to the stored page, and the host may have another release by now.
  const code = CODE.includes(request.destination) && (await stored());
  return code || fetch(request).catch(async (error) => (await stored()) ?? Promise.reject(error));
}

/** `missing` is the page's answer. */
export async function unlessSiteHasIt(request: Request, missing: Response): Promise<Response> {
  // Offline, the site's files must fail as they would without the worker: a cache takes 404 to mean that they are gone.
  const response = await askSite(request).catch((error) =>
    ARCHIVE.test(request.url) ? (void missing.body?.cancel(), Promise.reject(error)) : undefined,
  );
  // Some hosts answer with the game's page for any file that they lack.
  const isStandIn =
    response?.headers.get('Content-Type')?.startsWith('text/html') &&
    !/\.html?$/i.test(new URL(request.url).pathname);
  if (response && response.status !== 404 && !isStandIn) return (void missing.body?.cancel(), response);
  void response?.body?.cancel();
  return missing;
}
