// fossil-delta comes only as an ES module, which dist/cjs cannot require.
import { build } from 'esbuild';
import { licenceComment } from './bundle-yauzl.mjs';

export default async function bundleFossilDelta(root) {
  await build({
    absWorkingDir: root,
    entryPoints: ['formats/jpak/delta/find-matches.ts'],
    outfile: 'dist/cjs/formats/jpak/delta/find-matches.js',
    bundle: true,
    format: 'cjs',
    platform: 'node',
    target: 'es2022',
    sourcemap: true,
    footer: { js: licenceComment(root, ['fossil-delta']) },
  });
}
