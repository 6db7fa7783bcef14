// What the build, the checks and Jest know about the package, all of it read from package.json and tsconfig.json.
import { readFileSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

const readJson = (name) => JSON.parse(readFileSync(join(root, name), 'utf8'));
export const manifest = readJson('package.json');
export const tsconfig = readJson('tsconfig.json');

const leaves = (target) => (typeof target === 'string' ? [target] : Object.values(target).flatMap(leaves));

/** A file of dist, such as `./dist/web/engine/index.js`, as its build and its module: `web` and `engine/index`. */
const split = (file) => /^\.\/dist\/(\w+)\/(.*?)\.(?:d\.ts|js)$/.exec(file).slice(1);

/** The modules that users import. `builds` has each one's module in `esm`, `web` and `cjs`, if it is built for those. */
export const entries = Object.entries(manifest.exports)
  .filter(([, target]) => typeof target !== 'string')
  .map(([path, target]) => {
    const builds = new Map(leaves(target).map(split));
    return { name: manifest.name + path.slice(1), source: `${builds.get('esm')}.ts`, builds };
  });

/**
 * The file that each `#` import means on a platform, `node` or `web`. `#zlib` is `zlib.ts` in that platform's folder.
 * tsconfig.json names Node's file for the others, and a page's lies beside it as `*.web.ts`.
 */
export function platformFiles(platform) {
  const folder = join(root, 'lib/platform', platform);
  const adapters = readdirSync(folder).map((name) => [`#${basename(name, '.ts')}`, join(folder, name)]);
  const others = Object.entries(tsconfig.compilerOptions.paths)
    .filter(([name]) => name !== '#*')
    .map(([name, [file]]) => [name, join(root, platform === 'web' ? file.replace(/ts$/, 'web.ts') : file)]);
  return Object.fromEntries([...adapters, ...others]);
}
