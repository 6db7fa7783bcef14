// Bundles yauzl for browsers with the parts of Node that it uses, so that users configure no polyfills.
import { build } from 'esbuild';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Only the directory parser runs, and it touches no file, stream or compressor. */
const STAND_INS = {
  fs: '',
  zlib: 'export const crc32 = undefined, createInflateRaw = undefined;',
  stream: `function Unused() {}
    export { Unused as PassThrough, Unused as Readable, Unused as Transform, Unused as Writable };`,
  util: 'export const inherits = (child, parent) => Object.setPrototypeOf(child.prototype, parent.prototype);',
  globals: `export { Buffer } from 'buffer';
    export const setImmediate = (task) => queueMicrotask(task);`,
};

const BUNDLED = ['yauzl', 'pend', 'buffer', 'base64-js', 'ieee754', 'events'];

export default async function bundleYauzl(root) {
  const licences = BUNDLED.map(
    (name) => `${name}\n\n${readFileSync(join(root, 'node_modules', name, 'LICENSE'), 'utf8')}`,
  );
  const standIns = {
    name: 'stand-ins',
    setup({ onResolve, onLoad }) {
      onResolve({ filter: new RegExp(`^(${Object.keys(STAND_INS).join('|')})$`) }, ({ path }) => ({
        path,
        namespace: 'stand-in',
      }));
      onLoad({ filter: /./, namespace: 'stand-in' }, ({ path }) => ({
        contents: STAND_INS[path],
        resolveDir: root,
      }));
    },
  };
  for (const format of ['esm', 'cjs']) {
    await build({
      absWorkingDir: root,
      entryPoints: ['lib/platform/web/yauzl.ts'],
      outfile: `dist/${format}/lib/platform/web/yauzl.js`,
      format,
      bundle: true,
      minify: true,
      target: 'es2022',
      platform: 'browser',
      alias: { 'node:buffer': 'buffer' },
      inject: ['globals'],
      plugins: [standIns],
      legalComments: 'none',
      footer: { js: `/*\n${licences.join('\n').replaceAll('*/', '* /')}*/` },
    });
  }
}
