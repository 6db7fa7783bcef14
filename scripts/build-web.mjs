// Builds dist/web, which bundlers take for pages: dist/esm, with all that mounts and reads a .jpak joined in core.js.
// Left file for file, bundlers cut that code into 16 to 35 chunks, each compressed apart, and a page loads far more.
import { transformSync } from 'esbuild';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inlineStubs, joinCore, platformFiles } from './join-modules.mjs';

const NODE_ONLY = ['cli', 'packager-ui', 'serving/local', 'lib/platform/node'];

const SMALLEST_GAME = `
  export { Vfs, openStorage } from './index.js';
  export { openHttpStream } from './io/http/http-stream.js';`;

/** HTTP is in core.js itself, and a page should not spend a round trip on finding that out. */
function inlineHttp(core) {
  const lazy = 'await import("./io/http/http-stream.js")';
  writeFileSync(core, readFileSync(core, 'utf8').replace(lazy, '{ openHttpStream }'));
}

/**
 * esbuild puts a class in a page's first download if a module that the page uses re-exports it, and any lazy module
 * uses it. A page that only reads archives uses nothing of extras.js, so the classes behind that stay out.
 */
function splitEntry(web, source, coreFiles) {
  const extras = [];
  const entry = source.replace(/^export (?:\{[^}]*\}|\*) from '\.\/(.*)';$/gm, (statement, file) => {
    if (coreFiles.includes(file)) return statement;
    extras.push(statement);
    return '';
  });
  const write = (name, text) => writeFileSync(join(web, name), transformSync(text, { loader: 'ts' }).code);
  write('extras.js', extras.join('\n'));
  write('essentials.js', entry);
  write('index.js', `export * from './essentials.js'; export * from './extras.js';`);
}

/** Runs after all else that writes JavaScript to dist/esm. */
export async function buildWeb(root) {
  const [esm, web] = ['dist/esm', 'dist/web'].map((folder) => join(root, folder));
  rmSync(web, { recursive: true, force: true });
  cpSync(esm, web, {
    recursive: true,
    filter: (path) => !NODE_ONLY.some((folder) => path === join(esm, folder)),
  });
  const imports = platformFiles(root, 'default');
  writeFileSync(
    join(web, 'package.json'),
    JSON.stringify({ type: 'module', sideEffects: false, imports }, null, 2),
  );

  const job = { folder: web, platform: 'browser', imports, entry: SMALLEST_GAME };
  const files = await joinCore(job);
  inlineHttp(join(web, 'core.js'));
  splitEntry(web, readFileSync(join(root, 'index.ts'), 'utf8'), files);
  await inlineStubs(job, files);
}
