// Bundles yauzl wherever its require() of Node's modules would fail: on pages, so that users configure no polyfills,
// and in dist/esm, which a game may bundle as an ES module for Node or Electron.
import { build } from 'esbuild';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Only the directory parser runs, and it touches no file, stream or compressor. */
const FOR_PAGES = {
  fs: '',
  zlib: 'export const crc32 = undefined, createInflateRaw = undefined;',
  stream: `function Unused() {}
    export { Unused as PassThrough, Unused as Readable, Unused as Transform, Unused as Writable };`,
  util: 'export const inherits = (child, parent) => Object.setPrototypeOf(child.prototype, parent.prototype);',
  globals: `export { Buffer } from 'buffer';
    export const setImmediate = (task) => queueMicrotask(task);`,
};

/** Node's own modules, by `import`. */
const FOR_NODE = {
  fs: '',
  zlib: `export { crc32 } from 'node:zlib';`,
  stream: `export { PassThrough, Readable, Transform, Writable } from 'node:stream';`,
  util: `export { inherits } from 'node:util';`,
  events: `export { EventEmitter } from 'node:events';`,
};

const standIns = (root, modules) => ({
  name: 'stand-ins',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: new RegExp(`^(${Object.keys(modules).join('|')})$`) }, ({ path }) => ({
      path,
      namespace: 'stand-in',
    }));
    onLoad({ filter: /./, namespace: 'stand-in' }, ({ path }) => ({
      contents: modules[path],
      resolveDir: root,
    }));
  },
});

/** The "!" makes bundlers keep the comment, the later steps of this build among them. */
export function licenceComment(root, packages) {
  const licences = packages.map(
    (name) => `${name}\n\n${readFileSync(join(root, 'node_modules', name, 'LICENSE'), 'utf8')}`,
  );
  return `/*!\n${licences.join('\n').replaceAll('*/', '* /')}*/`;
}

export default async function bundleYauzl(root) {
  const shared = {
    absWorkingDir: root,
    bundle: true,
    target: 'es2022',
    legalComments: 'none',
    sourcemap: true,
  };
  for (const format of ['esm', 'cjs']) {
    await build({
      ...shared,
      entryPoints: ['lib/platform/web/yauzl.ts'],
      outfile: `dist/${format}/lib/platform/web/yauzl.js`,
      format,
      minify: true,
      platform: 'browser',
      alias: { 'node:buffer': 'buffer' },
      inject: ['globals'],
      plugins: [standIns(root, FOR_PAGES)],
      footer: { js: licenceComment(root, ['yauzl', 'pend', 'buffer', 'base64-js', 'ieee754', 'events']) },
    });
  }
  await build({
    ...shared,
    entryPoints: ['lib/platform/node/yauzl.ts'],
    outfile: 'dist/esm/lib/platform/node/yauzl.js',
    format: 'esm',
    platform: 'node',
    plugins: [standIns(root, FOR_NODE)],
    footer: { js: licenceComment(root, ['yauzl', 'pend']) },
  });
}
