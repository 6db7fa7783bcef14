// The code of `virtual:jade-vfs`, for each place where it runs.
import { fileURLToPath } from 'node:url';
import { normalizePath } from 'vite';
import type { GameOptions } from './game.js';
import type { CacheSettings } from './page/cache.js';

const json = JSON.stringify;
const pathOf = (name: string): string =>
  json(normalizePath(fileURLToPath(new URL(`${name}.js`, import.meta.url))));
const inPage = (name: string): string => pathOf(`page/${name}`);

function moduleOf(imports: string[], opening: string): string {
  return `${imports.join('\n')}
export const asset = (path) => path;
export const openVfs = async (options = {}) => ${opening};
`;
}

/** For a page in development. `root` is the path on the server below which the game lies. */
export function servedModule(root: string, secrets: Record<string, string>): string {
  return moduleOf(
    [`import { openServed } from ${inPage('open-served')};`, `const root = ${json(root)};`],
    `openServed(new URL(root, import.meta.url).href, import.meta.hot, ${json(secrets)}, options)`,
  );
}

/** For a built page. `file` is the bundler's reference to the XML or the archive, and `settings` go to its opener. */
export function builtModule(
  kind: 'archive' | 'configuration',
  file: string,
  settings: object,
  cache: CacheSettings,
): string {
  const opener = kind === 'archive' ? 'openArchive' : 'openConfiguration';
  return moduleOf(
    [`import { ${opener} } from ${inPage(`open-${kind}`)};`, `import { withCache } from ${inPage('cache')};`],
    `${opener}(import.meta.ROLLUP_FILE_URL_${file}, ${json(settings)}, await withCache(options, ${json(cache)}))`,
  );
}

/** For tests. */
export function nodeModule(path: string, settings: GameOptions): string {
  return moduleOf(
    [`import { openInNode } from ${pathOf('open-in-node')};`],
    `openInNode(${json(path)}, ${json(settings)}, options)`,
  );
}

/** For a server's build, which may import what pages import, but has no assets beside it. */
export function serverModule(): string {
  const message = 'openVfs works in pages and in tests. On a server, use openSource from jade-vfs.';
  return moduleOf([], `Promise.reject(new Error(${json(message)}))`);
}
