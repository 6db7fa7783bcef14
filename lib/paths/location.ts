import { runtime } from '#runtime';

/** Whether a location is fetched and not opened on a disk. On the web every location is. */
export function isRemote(location: string | URL): boolean {
  return runtime.platform === 'web' || /^(https?|blob|data):/i.test(String(location));
}

/** A URL as messages show it: without the credentials and the query, which may hold a signature. */
export function displayUrl(url: string | URL): string {
  const text = String(url);
  return text.startsWith('data:') ? 'data:' : text.replace(/[?#].*$/s, '').replace(/\/\/[^/]*@/, '//');
}

/** The last part of a path or URL, which is a source's default name. */
export function lastPartOf(location: string): string {
  return /([^/\\]*)[/\\]*$/.exec(location)![1];
}
