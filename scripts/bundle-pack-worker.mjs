// Puts the packer's worker, with all that it imports, into the package as text.
import { buildSync, transformSync } from 'esbuild';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const ENTRY = `
  import { answerBatch } from './packer/pack-worker.ts';
  import { serveParent } from './lib/platform/node/parent-thread.ts';
  serveParent(answerBatch);`;

/** tsconfig.json leads the `#` imports to Node's sources. */
export function bundleWorkerScript(root) {
  const { outputFiles } = buildSync({
    stdin: { contents: ENTRY, resolveDir: root },
    absWorkingDir: root,
    bundle: true,
    // The worker loads none, though modules that it shares with the library can.
    packages: 'external',
    platform: 'node',
    target: 'es2022',
    minifySyntax: true,
    minifyWhitespace: true,
    write: false,
  });
  return outputFiles[0].text;
}

export default function bundlePackWorker(root) {
  const module = `export const workerScript = ${JSON.stringify(bundleWorkerScript(root))};`;
  for (const format of ['esm', 'cjs']) {
    const path = join(root, `dist/${format}/lib/platform/node/worker-script.js`);
    writeFileSync(path, transformSync(module, { format, platform: 'node' }).code);
    rmSync(`${path}.map`);
  }
}
