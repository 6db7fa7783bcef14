// Makes dist/esm Node's own. Node takes most of a millisecond to load a module, and the entry needs about a hundred.
import { join } from 'node:path';
import { isDeclaration, removeFiles } from './dist-files.mjs';
import { inlineStubs, joinCore, platformFiles } from './join-modules.mjs';

/** Runs after dist/web has been made from dist/esm. */
export async function buildNode(root) {
  const job = {
    folder: join(root, 'dist/esm'),
    platform: 'node',
    imports: platformFiles('node'),
    entry: `export * from './index.js';`,
    leaveAlone: (file) => file.startsWith('packager-ui/page/'),
  };
  removeFiles(join(job.folder, 'lib/platform/web'), (path) => !isDeclaration(path));
  await inlineStubs(job, await joinCore(job));
}
