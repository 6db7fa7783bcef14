// The code of `virtual:jade-vfs`, for each place where it runs.
import { normalizePath } from 'vite';
import { packageFile } from '../../serving/local/package-file.js';
import type { GameOptions } from './game.js';
import type { Built } from './vite-project.js';

const json = JSON.stringify;
const pathOf = (build: 'esm' | 'web', name: string): string =>
  json(normalizePath(packageFile(`dist/${build}/integrations/vite/${name}.js`)));
const inPage = (name: string): string => pathOf('web', `page/${name}`);

function moduleOf(imports: string[], opening: string): string {
  return `${imports.join('\n')}
export const asset = (path) => path;
export const openVfs = async (options = {}) => ${opening};
`;
}

/** For a page in development. `root` is the path on the server below which the game lies. */
export function servedModule(
  root: string,
  secrets: Record<string, string>,
  packager: string | undefined,
): string {
  const imports = [`import { openServed } from ${inPage('open-served')};`, `const root = ${json(root)};`];
  const opening = `openServed(new URL(root, import.meta.url).href, import.meta.hot, ${json(secrets)}, options)`;
  if (!packager) return moduleOf(imports, opening);
  return moduleOf(
    [`import { connectToPackager } from 'jade-vfs/engine';`, ...imports],
    `${opening}.then(async (vfs) => (await connectToPackager(vfs, ${json(packager)}), vfs))`,
  );
}

/** For `builtModule`. */
export interface BuiltPlace {
  /** Code that gives the `ReleaseFacts`, unless the page's HTML has them. */
  facts?: string;
  /** It is a page, and has the Service Worker of vite-plugin-pwa. */
  isPwa: boolean;
}

/** For a built page or web worker. */
export function builtModule({ release, cache }: Built, { facts, isPwa }: BuiltPlace): string {
  const { archives, configuration } = release;
  const [opener, module] = configuration
    ? ['openBuilt', 'open-configuration']
    : ['openArchive', 'open-archive'];
  const settings = configuration?.secrets ?? { ...archives[0], file: undefined };
  return moduleOf(
    [
      `import { ${opener} } from ${inPage(module)};`,
      `import { openRelease } from ${inPage('open-release')};`,
      facts ? '' : `import { readReleaseTag } from ${inPage('release-facts')};`,
      isPwa ? `import { keepPlayable } from ${inPage('keeper')};` : '',
      `const game = {
  facts: ${facts ? `() => (${facts})` : 'readReleaseTag'},
  database: ${json(cache.database)},
  mount: (facts, options) => ${opener}(facts, ${json(settings)}, options),
};`,
      `const keeper = ${isPwa ? 'keepPlayable(game)' : 'undefined'};`,
    ],
    'openRelease(game, options, keeper)',
  );
}

/** For tests. */
export function nodeModule(path: string, settings: GameOptions): string {
  return moduleOf(
    [`import { openInNode } from ${pathOf('esm', 'open-in-node')};`],
    `openInNode(${json(path)}, ${json(settings)}, options)`,
  );
}

/** For a server's build, which may import what pages import, but has no assets beside it. */
export function serverModule(): string {
  const message = 'openVfs works in pages and in tests. On a server, use openSource from jade-vfs.';
  return moduleOf([], `Promise.reject(new Error(${json(message)}))`);
}
