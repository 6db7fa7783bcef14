// The package: dist/esm for Node, dist/web for bundlers of pages, and dist/cjs for `require`.
// scripts/build.mjs runs it. docs/contributing.md gives the reasons.
import { readFileSync, readdirSync } from 'node:fs';
import { basename, join, relative, sep } from 'node:path';
import { build } from 'rolldown';
import { esmExternalRequirePlugin } from 'rolldown/plugins';
import { entries, manifest, platformFiles, root } from './scripts/manifest.mjs';

const PACKAGES = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });

/** What stays an import: the package's own name, Node's modules, and each dependency but the `bundled` ones. */
function externalBut(...bundled) {
  const packages = [manifest.name, ...PACKAGES.filter((name) => !bundled.includes(name))];
  return packages.map((name) => new RegExp(`^${name}($|/)`));
}

const pathOf = (id) => relative(root, id).replaceAll(sep, '/');

/** Each module keeps its path in dist. */
const inputsOf = (modules) => Object.fromEntries(modules.map((name) => [name, `./${name}.ts`]));
const entriesOf = (kind) => entries.flatMap(({ builds }) => builds.get(kind) ?? []);
const modulesIn = (folder) =>
  readdirSync(join(root, folder)).map((name) => `${folder}/${basename(name, '.ts')}`);

/** One chunk for the files whose paths match, and all that they import. */
const chunkOf = (name, paths) => ({ name, test: (id) => paths.test(pathOf(id)) });

/** Ends each chunk with the licences of the packages in it. The "!" makes a user's bundler keep them. */
function licencesOf({ moduleIds }) {
  const folders = new Set(moduleIds.flatMap((id) => /^.*node_modules[\\/][^\\/]+/.exec(id) ?? []));
  const texts = [...folders].map(
    (folder) => `${basename(folder)}\n\n${readFileSync(join(folder, 'LICENSE'))}`,
  );
  return texts.length > 0 ? `/*!\n${texts.join('\n').replaceAll('*/', '* /')}*/` : '';
}

/** A module that is loaded lazily keeps its path too, by which the Vite plugin preloads it. */
function chunkName({ facadeModuleId: id }) {
  return id?.endsWith('.ts') ? pathOf(id).replace(/ts$/, 'js') : 'chunks/[name].js';
}

const shared = {
  cwd: root,
  tsconfig: false,
  checks: { circularDependency: true, ineffectiveDynamicImport: false, pluginTimings: false },
  onLog: (level, log, report) => report(level === 'warn' ? 'error' : level, log),
  transform: { target: 'es2022' },
};
const forNode = { ...shared, platform: 'node', resolve: { alias: platformFiles('node') } };
const output = {
  chunkFileNames: chunkName,
  comments: { jsdoc: false },
  minifyInternalExports: false,
  postFooter: licencesOf,
};

/** The packer's worker goes into the package as text, since a game's bundler would leave a file behind. */
const worker = await build({
  ...forNode,
  input: './packer/threads/worker.ts',
  checks: { ...shared.checks, circularDependency: false },
  external: externalBut(),
  output: { format: 'cjs', minify: true, codeSplitting: false },
  write: false,
});
const withWorker = {
  ...shared.transform,
  define: { PACK_WORKER_SCRIPT: JSON.stringify(worker.output[0].code) },
};

/** Node takes most of a millisecond to load a file, so code that is used together is joined. The first group wins. */
const nodeChunks = {
  groups: [
    chunkOf('core', /^(index|sources\/patches\/fit|lib\/tasks\/group-walk)/),
    chunkOf('jpak', /^formats\/jpak\/(released-files|hashes-and-deltas|unlock|signing\/signature)/),
    chunkOf('http', /^io\/http\//),
    chunkOf('tables', /^formats\/(table|asar|doom-wad|quake-pak|unread-formats)/),
    chunkOf('packer', /^(packer|formats\/jpak)\//),
  ],
};

const esm = {
  ...forNode,
  input: inputsOf([...entriesOf('esm'), 'cli/bin', 'integrations/vite/open-in-node']),
  // yauzl's require() calls would fail in a game that is bundled as an ES module.
  external: externalBut('yauzl'),
  plugins: [esmExternalRequirePlugin({ external: ['fs', 'zlib', 'util', 'stream', 'events'] })],
  transform: withWorker,
  output: { ...output, dir: 'dist/esm', sourcemap: true, codeSplitting: nodeChunks },
};

const cjs = {
  ...forNode,
  input: inputsOf(entriesOf('cjs')),
  // It comes only as an ES module.
  external: externalBut('fossil-delta'),
  transform: withWorker,
  // A user's default Jest has no import().
  output: {
    ...output,
    dir: 'dist/cjs',
    format: 'cjs',
    exports: 'named',
    esModule: true,
    dynamicImportInCjs: false,
    codeSplitting: nodeChunks,
  },
};

const standIn = join(root, 'scripts/yauzl-in-pages.mjs');

/** All that mounts and reads a .jpak at a URL. Left to a user's bundler it becomes dozens of chunks, each compressed apart. */
const pageCore = chunkOf('core', /^api\/reading/);

const RELAY = 'serving/worker/service-worker';

const web = {
  ...shared,
  platform: 'browser',
  input: inputsOf([
    ...entriesOf('web').filter((name) => name !== 'index' && name !== RELAY),
    ...modulesIn('api'),
    ...modulesIn('integrations/vite/page'),
  ]),
  external: externalBut('yauzl'),
  resolve: {
    alias: {
      ...platformFiles('web'),
      ...Object.fromEntries(['fs', 'zlib', 'util', 'stream'].map((name) => [name, standIn])),
    },
  },
  transform: {
    ...shared.transform,
    inject: { Buffer: ['buffer', 'Buffer'], setImmediate: [standIn, 'setImmediate'] },
  },
  output: { ...output, dir: 'dist/web', codeSplitting: { groups: [pageCore] } },
};

/** It shares no chunk with the rest, since a Service Worker cannot load one. */
const webRelay = { ...shared, input: inputsOf([RELAY]), output: { ...output, dir: 'dist/web' } };

/** For pages whose bundler builds no Service Worker. */
const serviceWorker = {
  ...shared,
  input: './serving/worker/ready-worker.ts',
  output: { file: 'dist/jade-vfs-worker.js', format: 'iife', comments: output.comments },
};

/** The Vite plugin adds it to the Service Worker of vite-plugin-pwa. */
const pwaAddition = {
  ...shared,
  input: './integrations/vite/worker/addition.ts',
  output: { file: 'dist/pwa-addition.js', format: 'iife', minify: true },
};

/**
 * In a page's build the entry stays a list of `export *`. From a list of names, esbuild would put all that they
 * come from into the first download.
 */
const webIndex = { ...shared, input: './index.ts', external: /^\.\/api\//, output: { dir: 'dist/web' } };

export const javaScript = [esm, cjs, web, webIndex, webRelay, serviceWorker, pwaAddition];

/** Joins what tsc has declared in `folder` into a file for each entry, and one that they share. */
export async function declarations(folder) {
  const { dts } = await import('rolldown-plugin-dts');
  const declared = (file) => join(folder, relative(root, file).replace(/ts$/, 'd.ts'));
  return ['esm', 'cjs'].map((kind) => ({
    ...shared,
    checks: { ...shared.checks, circularDependency: false },
    input: Object.fromEntries(
      entriesOf(kind).map((name) => [`${name}.d`, declared(join(root, `${name}.ts`))]),
    ),
    external: [/^node:/, ...externalBut()],
    resolve: { alias: { '#hard-disk': declared(forNode.resolve.alias['#hard-disk']) } },
    plugins: [dts({ dtsInput: true, tsconfig: false })],
    output: {
      dir: `dist/${kind}`,
      postBanner: '/// <reference lib="esnext.disposable" />',
      chunkFileNames: 'chunks/[name].js',
      minifyInternalExports: false,
    },
  }));
}
