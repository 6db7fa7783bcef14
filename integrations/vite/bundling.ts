// Hands a release to the bundler. Where Vite builds the HTML, the release's names go there. In a script they would
// change its hash, and that of every chunk that imports it, and players would fetch the engine again for one new sprite.
import { posix } from 'node:path';
import type { HtmlTagDescriptor, ResolvedConfig, Rollup } from 'vite';
import { RELEASE_TAG, type ReleaseFacts } from './page/release-facts.js';
import { RELEASE_FILE, type ReleaseFile } from './page/release-file.js';
import { hashOf } from './release.js';
import { builtModule } from './virtual-module.js';
import type { Built } from './vite-project.js';
import { ARCHIVE_OF_INLINE_WORKER } from './web-workers.js';

/** Stands in the HTML until that is part of a finished bundle. */
const BUILD_TO_COME = 'jade-vfs:build-to-come';

/** Whether players get their scripts only through pages that Vite writes, with URLs that follow from `base`. */
export function buildsThePages({ build, experimental }: ResolvedConfig, inputs: string[]): boolean {
  return !build.manifest && !experimental.renderBuiltUrl && inputs.every((input) => input.endsWith('.html'));
}

function emitFiles(context: Rollup.PluginContext, { release, inputs }: Built): string {
  const { assetsDir } = context.environment.config.build;
  const references = new Map<string, string>();
  for (const [name, source] of release.files)
    references.set(name, context.emitFile({ type: 'asset', fileName: posix.join(assetsDir, name), source }));
  for (const path of inputs) context.addWatchFile(path);
  const [first] = release.archives;
  // A configuration may have only archives at URLs.
  return first
    ? `new URL(import.meta.ROLLUP_FILE_URL_${references.get(first.file)}, location.href).href`
    : 'location.href';
}

/** What each bundle has emitted. A page and its inline workers all ask. */
const emitted = new WeakMap<object, { built: Built; url: string }>();

/** Emits the files, and gives the code for the URL of the first archive. */
export function emitArchives(context: Rollup.PluginContext, built: Built): string {
  const { environment } = context;
  if (emitted.get(environment)?.built !== built)
    emitted.set(environment, { built, url: emitFiles(context, built) });
  return emitted.get(environment)!.url;
}

/** Emits the files, and gives the code of the virtual module. */
export function emitRelease(
  context: Rollup.PluginContext,
  built: Built,
  { isInPages = false, isPwa = false } = {},
): string {
  const url = emitArchives(context, built);
  if (isInPages) return builtModule(built, { isPwa });
  const facts = JSON.stringify(factsOf(built, '', context.environment.config.build.assetsDir));
  return builtModule(built, { facts: `{ ...${facts}, url: ${ARCHIVE_OF_INLINE_WORKER} ?? ${url} }`, isPwa });
}

function factsOf({ release, cache }: Built, url: string, assetsDir: string): ReleaseFacts {
  const headBytes = release.archives.reduce((sum, { file }) => sum + release.files.get(file)!.length, 0);
  return {
    url,
    releaseFile: posix.relative(posix.join('/', assetsDir), `/${RELEASE_FILE}`),
    assets: release.id,
    xml: release.configuration?.xml,
    headBytes: Math.max(1, headBytes),
    maxBytes: cache.maxBytes,
  };
}

/** Names the finished bundle, in its pages and in the release file, which it emits. */
export function emitReleaseFile(
  context: Rollup.PluginContext,
  { release }: Built,
  bundle: Rollup.OutputBundle,
): ReleaseFile {
  const { assetsDir } = context.environment.config.build;
  const outputs = Object.values(bundle).filter(
    ({ fileName }) => !fileName.endsWith('.map') && !release.files.has(posix.basename(fileName)),
  );
  const hashes = outputs.map(
    (output) => output.fileName + hashOf(output.type === 'chunk' ? output.code : output.source),
  );
  const build = hashOf([release.id, ...hashes.sort()].join());
  for (const output of outputs) {
    if (output.type === 'asset' && output.fileName.endsWith('.html') && typeof output.source === 'string')
      output.source = output.source.replace(BUILD_TO_COME, build);
  }
  const archives = release.archives.map(({ file }) => encodeURI(posix.join(assetsDir, file)));
  const file: ReleaseFile = { build, assets: release.id, archives };
  context.emitFile({ type: 'asset', fileName: RELEASE_FILE, source: `${JSON.stringify(file)}\n` });
  return file;
}

/** Both are paths in the build, and `page`, the HTML file's, starts with `/`. */
export function urlInPage(file: string, page: string, { base }: ResolvedConfig): string {
  return base === './' ? encodeURI(posix.relative(posix.dirname(page), `/${file}`)) : base + encodeURI(file);
}

export function releaseTag(built: Built, page: string, config: ResolvedConfig): HtmlTagDescriptor {
  const { assetsDir } = config.build;
  // A configuration may have only archives at URLs.
  const url = urlInPage(posix.join(assetsDir, built.release.archives[0]?.file ?? 'game.xml'), page, config);
  const facts = { ...factsOf(built, url, assetsDir), build: BUILD_TO_COME };
  // `<` could end the element, Vite takes `$&` for a pattern, and the page may have any character set.
  const children = JSON.stringify(facts).replace(
    /[^ -~]|[<$]/g,
    (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  return { tag: 'script', attrs: { type: 'application/json', id: RELEASE_TAG }, children, injectTo: 'head' };
}
