// The package loads its parts as it finds that it needs them, which costs a round trip each. A build knows which its
// page will need, so the HTML asks for them all at once.
import type { HtmlTagDescriptor, IndexHtmlTransformContext, ResolvedConfig, Rollup } from 'vite';
import { urlInPage } from './bundling.js';
import type { Release } from './release.js';

/** By their paths in dist/web. */
export function lazyModulesOf({ archives, configuration }: Release): string[] {
  return [
    'sources/indexed-db/indexed-db-source',
    'updates/cache/cached-archive',
    'io/http/remote-parts',
    'formats/jpak/released-files',
    ...(configuration ? ['configuration/load-vfs', 'configuration/source-types/public-keys'] : []),
    // A source that is kept in memory opens with all that reads it.
    ...(configuration?.xml.includes(' Database="')
      ? ['lib/layers/batch', 'lib/layers/merging', 'lib/platform/web/pako-inflate']
      : []),
    ...(archives.some(({ secret }) => secret) ? ['formats/jpak/unlock', 'chunks/aes-blocks'] : []),
    ...(archives.some(({ publicKey }) => publicKey)
      ? ['formats/jpak/signing/signature', 'formats/jpak/hashes-and-deltas', 'chunks/forge-digest']
      : []),
  ];
}

/** Links to the chunks that opening the release loads, for a page whose scripts import the module `opener`. */
export function preloadTags(
  release: Release,
  opener: string,
  { path, bundle = {}, chunk }: IndexHtmlTransformContext,
  config: ResolvedConfig,
): HtmlTagDescriptor[] {
  const chunks = Object.values(bundle).filter((output) => output.type === 'chunk');
  const withImports = (first: Rollup.OutputChunk[]): Rollup.OutputChunk[] => {
    const all = new Set(first);
    for (const { imports } of all)
      for (const name of imports) if (bundle[name]?.type === 'chunk') all.add(bundle[name]);
    return [...all];
  };
  const loaded = withImports(chunk ? [chunk] : []);
  if (!config.build.modulePreload || !loaded.some(({ moduleIds }) => moduleIds.includes(opener))) return [];
  const endings = lazyModulesOf(release).map((name) => `/dist/web/${name}.js`);
  const isNeeded = (id: string): boolean =>
    endings.some((ending) => id.replaceAll('\\', '/').endsWith(ending));
  return withImports(chunks.filter(({ moduleIds }) => moduleIds.some(isNeeded)))
    .filter((needed) => !loaded.some(({ fileName }) => fileName === needed.fileName))
    .map(({ fileName }) => ({
      tag: 'link',
      attrs: { rel: 'modulepreload', crossorigin: true, href: urlInPage(fileName, path, config) },
      injectTo: 'head',
    }));
}
