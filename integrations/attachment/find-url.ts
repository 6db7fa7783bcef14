import type { FileSource } from '../../index.js';
import { decodePath, unlessInvalid } from '../../serving/url-paths.js';

const WEB_SCHEME = /^(https?|data|blob):/i;

/** The start of `Models:ship.gltf`. To a browser that is a URL of an unknown scheme. */
export const DEFINED_NAME = /^[^/\\:?#]+:/;

/** Where `Models:../textures/hull.png` may lie. The path grammar refuses it, but a model may name its texture so. */
function plainForms(source: FileSource, name: string, path: string): string[] {
  return source.which(name).map((folder) => `${folder.path}/${path.slice(name.length)}`);
}

/** A page at a `blob:` or `about:` address has no folder, so there paths are resolved in a site that does not exist. */
function resolve(url: string, page: string): string {
  try {
    return new URL(url, /^[^:]+:\//.test(page) ? page : 'https://page.invalid/').href;
  } catch {
    // The engine reports a malformed URL when it tries the network.
    return url;
  }
}

let lastRoots: { page: string; base: string | undefined; urls: string[] } | undefined;

/** Where the source's root lies. The last answer is kept, since a level asks thousands of times before its first request. */
function rootsOf(page: string, base: string | undefined): string[] {
  if (lastRoots?.page !== page || lastRoots.base !== base) {
    const roots = base === undefined ? ['./', '/'] : [base.replace(/[^/]$/, '$&/') || './'];
    lastRoots = { page, base, urls: roots.map((root) => resolve(root, page)) };
  }
  return lastRoots.urls;
}

/** The paths that a URL may mean, still with their escapes. */
function pathsOf(source: FileSource, url: string, page: string, base: string | undefined): string[] {
  const name = WEB_SCHEME.test(url) ? undefined : DEFINED_NAME.exec(url)?.[0];
  if (name && !url.startsWith('//', name.length)) {
    const path = url.replace(/[?#].*/s, '');
    return [path, ...(path.includes('..') ? plainForms(source, name, path) : [])];
  }
  if (/^(data|blob):/i.test(url)) return [];
  const absolute = resolve(url, page).replace(/[?#].*/s, '');
  return rootsOf(page, base)
    .filter((root) => absolute.startsWith(root))
    .map((root) => absolute.slice(root.length - 1));
}

/**
 * The file that an engine means by a URL, if the source has it. `page` is what relative URLs are resolved against.
 * The source's root lies at `base`, or else in the page's folder and at the root of its site.
 */
export function findUrl(source: FileSource, url: string, page: string, base?: string): string | undefined {
  const isFile = (path: string): boolean | undefined =>
    unlessInvalid(() => source.stat(path)?.type === 'file');
  const path = pathsOf(source, url, page, base).map(decodePath).find(isFile);
  // A slash at the start is only needed before a name with a colon.
  return path?.replace(/^\/(?![^/]*:)/, '');
}
