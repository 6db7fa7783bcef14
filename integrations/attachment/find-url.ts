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

/** What a URL is judged by. */
export interface Whereabouts {
  /** What relative URLs are resolved against. */
  page: string;
  /** The URLs at which the source's root may lie, each with a slash at its end. */
  roots: readonly string[];
}

const asFolder = (url: string): string => url.replace(/[^/]$/, '$&/') || './';

/**
 * The source's root lies at `base`, or else in the page's folder, at the engine's own base and at the root of the site.
 * `firstPage` is where the page was before any `pushState`.
 */
export function whereaboutsOf(
  page: string,
  firstPage: string,
  base?: string,
  engineBase?: string,
): Whereabouts {
  const own = [page, firstPage].map((from) => resolve(asFolder(base ?? ''), from));
  const others =
    base === undefined ? [engineBase || '/', '/'].map((root) => resolve(asFolder(root), page)) : [];
  return { page, roots: [...new Set([...own, ...others])] };
}

/** The paths that a URL may mean, still with their escapes. */
function pathsOf(source: FileSource, url: string, { page, roots }: Whereabouts): string[] {
  const name = WEB_SCHEME.test(url) ? undefined : DEFINED_NAME.exec(url)?.[0];
  if (name && !url.startsWith('//', name.length)) {
    const path = url.replace(/[?#].*/s, '');
    return [path, ...(path.includes('..') ? plainForms(source, name, path) : [])];
  }
  if (/^(data|blob):/i.test(url)) return [];
  const absolute = resolve(url, page).replace(/[?#].*/s, '');
  return roots.filter((root) => absolute.startsWith(root)).map((root) => absolute.slice(root.length - 1));
}

/** The first path that an engine may mean by a URL, and that `accepts` takes. */
export function findUrl(
  source: FileSource,
  url: string,
  where: Whereabouts,
  accepts: (path: string) => boolean,
): string | undefined {
  const path = pathsOf(source, url, where)
    .map(decodePath)
    .find((candidate) => unlessInvalid(() => accepts(candidate)));
  // A slash at the start is only needed before a name with a colon.
  return path?.replace(/^\/(?![^/]*:)/, '');
}
