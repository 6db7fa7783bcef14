// What the build, the checks and Jest know about the package, all of it read from package.json and tsconfig.json.
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

const readJson = (name) => JSON.parse(readFileSync(join(root, name), 'utf8'));
export const manifest = readJson('package.json');
export const tsconfig = readJson('tsconfig.json');

/** The TypeScript that a file of dist is made from. */
export const sourceOf = (built) => built.replace(/^\.\/dist\/\w+\/(.*?)(\.d\.ts|\.js)$/, '$1.ts');

const leaves = (target) => (typeof target === 'string' ? [target] : Object.values(target).flatMap(leaves));

/**
 * The modules that users import. One is built for pages if its conditions name a file of dist/web, and as CommonJS if
 * they name one of dist/cjs. The other exports are plain files, such as the ready Service Worker script.
 */
export const entries = Object.entries(manifest.exports)
  .filter(([, target]) => typeof target !== 'string')
  .map(([path, target]) => ({
    name: manifest.name + path.slice(1),
    source: sourceOf(leaves(target)[0]),
    builds: new Set(leaves(target).map((file) => file.split('/')[2])),
  }));

/** The source file that each `#` import means under a condition. */
export const platformSources = (condition) =>
  Object.fromEntries(
    Object.entries(manifest.imports).map(([name, paths]) => [name, sourceOf(paths[condition])]),
  );

/** Every file in the folders that tsconfig.json includes, relative to the root and with slashes. */
export function includedFiles() {
  return tsconfig.include
    .filter((path) => existsSync(join(root, path)))
    .flatMap((path) =>
      path.endsWith('.ts')
        ? [path]
        : readdirSync(join(root, path), { recursive: true })
            .map((name) => `${path}/${name.replaceAll(sep, '/')}`)
            .filter((file) => /\.\w+$/.test(file)),
    )
    .sort();
}

export const isModule = (file) => /(?<!\.d)\.tsx?$/.test(file);
export const isIn = (folders, file) => folders.some((folder) => `${file}/`.startsWith(`${folder}/`));

/** Programs that only Node runs, and only as ES modules. */
const PROGRAMS = ['cli', 'packager-ui', 'serving/local'];

/** The folders that a build, `cjs` or `web`, leaves out. */
export const foldersNotIn = (build) => [
  ...PROGRAMS,
  ...entries.filter(({ builds }) => !builds.has(build)).map(({ source }) => posix.dirname(source)),
];
