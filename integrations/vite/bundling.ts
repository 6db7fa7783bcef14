// Hands a release to the bundler. Where Vite builds the HTML, the release's names go there. In a script they would
// change its hash, and that of every chunk that imports it, and players would fetch the engine again for one new sprite.
import { posix } from 'node:path';
import type { HtmlTagDescriptor, ResolvedConfig, Rollup } from 'vite';
import { RELEASE_TAG, type ReleaseFacts } from './page/release-tag.js';
import { builtModule } from './virtual-module.js';
import type { Built } from './vite-project.js';

/** Whether players get their scripts only through pages that Vite writes, with URLs that follow from `base`. */
export function buildsThePages({ build, experimental }: ResolvedConfig, inputs: string[]): boolean {
  return !build.manifest && !experimental.renderBuiltUrl && inputs.every((input) => input.endsWith('.html'));
}

/** Emits the files, and gives the code of the virtual module. */
export function emitRelease(context: Rollup.PluginContext, built: Built, isInPages: boolean): string {
  const { assetsDir } = context.environment.config.build;
  const { files, archives } = built.release;
  const references = new Map<string, string>();
  for (const [name, source] of files)
    references.set(name, context.emitFile({ type: 'asset', fileName: posix.join(assetsDir, name), source }));
  for (const path of built.inputs) context.addWatchFile(path);
  if (isInPages) return builtModule(built);
  // A configuration may have only archives at URLs.
  const url = archives[0] ? `import.meta.ROLLUP_FILE_URL_${references.get(archives[0].file)}` : `''`;
  return builtModule(built, `{ ...${JSON.stringify(factsOf(built, ''))}, url: ${url} }`);
}

function factsOf({ release, cache }: Built, url: string): ReleaseFacts {
  return { url, xml: release.configuration?.xml, maxBytes: cache.maxBytes };
}

/** Both are paths in the build, and `page`, the HTML file's, starts with `/`. */
export function urlInPage(file: string, page: string, { base }: ResolvedConfig): string {
  return base === './' ? encodeURI(posix.relative(posix.dirname(page), `/${file}`)) : base + encodeURI(file);
}

export function releaseTag(built: Built, page: string, config: ResolvedConfig): HtmlTagDescriptor {
  const url = urlInPage(
    posix.join(config.build.assetsDir, built.release.archives[0]?.file ?? ''),
    page,
    config,
  );
  // `<` could end the element, Vite takes `$&` for a pattern, and the page may have any character set.
  const children = JSON.stringify(factsOf(built, url)).replace(
    /[^ -~]|[<$]/g,
    (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  return { tag: 'script', attrs: { type: 'application/json', id: RELEASE_TAG }, children, injectTo: 'head' };
}
