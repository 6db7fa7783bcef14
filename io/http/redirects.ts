const REDIRECTS = [301, 302, 303, 307, 308];
/** As for `fetch`. */
const MOST_REDIRECTS = 20;

/**
 * A `fetch` whose headers, but for `Range`, stay with the URL's origin. By itself it holds back only a few, such as
 * `Authorization`, and would hand an `X-Api-Key` to any host that a redirect names.
 */
export async function fetchWithinOrigin(
  url: string,
  init: RequestInit & { headers: Record<string, string> },
): Promise<Response> {
  const { Range } = init.headers;
  let response = await fetch(url, { ...init, redirect: 'manual' });
  // Electron's windows have the browser's fetch, which does not tell where a redirect leads.
  if (response.type === 'opaqueredirect') return fetch(url, init);
  for (let hops = 0; REDIRECTS.includes(response.status) && response.headers.has('Location'); hops++) {
    await response.body?.cancel();
    const next = new URL(response.headers.get('Location')!, response.url);
    if (hops === MOST_REDIRECTS || !/^https?:$/.test(next.protocol))
      throw new Error('the redirects lead to no file');
    const isOwn = next.origin === new URL(url).origin;
    response = await fetch(
      next,
      isOwn ? { ...init, redirect: 'manual' } : { ...init, headers: Range ? { Range } : {} },
    );
    Object.defineProperty(response, 'redirected', { value: true });
  }
  return response;
}
