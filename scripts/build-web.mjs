// Builds dist/web, which bundlers take for pages: dist/esm, with all that mounts and reads a .jpak joined in core.js.
// Left file for file, bundlers cut that code into 16 to 35 chunks, each compressed apart, and a page loads far more.
import { transformSync } from 'esbuild';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeclaration, rewrite, slashed } from './dist-files.mjs';
import { inlineStubs, joinCore, platformFiles } from './join-modules.mjs';
import { foldersNotIn, isIn } from './manifest.mjs';

const NODE_ONLY = [...foldersNotIn('web'), 'lib/platform/node'];

const SMALLEST_GAME = `
  export { Vfs, openStorage } from './index.js';
  export { openHttpStream } from './io/http/http-stream.js';`;

/** HTTP is in core.js itself, and a page should not spend a round trip on finding that out. */
function inlineHttp(core) {
  const lazy = 'await import("./io/http/http-stream.js")';
  // Of the same length, so that the source map still fits.
  writeFileSync(core, rewrite(readFileSync(core, 'utf8'), lazy, '{ openHttpStream }'.padEnd(lazy.length)));
}

/**
 * esbuild puts a class in a page's first download if a module that the page uses re-exports it, and any lazy module
 * uses it. A page that only reads archives uses nothing of extras.js, so the classes behind that stay out,
 * which saves it 4 kB.
 */
function splitEntry(web, source, coreFiles) {
  const extras = [];
  const entry = rewrite(source, /^export (?:\{[^}]*\}|\*) from '\.\/(.*)';$/gm, (statement, file) => {
    if (coreFiles.includes(file)) return statement;
    extras.push(statement);
    // The other lines keep their numbers, for the source map.
    return statement.replace(/./g, '');
  });
  const { code, map } = transformSync(entry, { loader: 'ts', sourcemap: true, sourcefile: '../../index.ts' });
  const files = {
    'essentials.js': `${code}//# sourceMappingURL=essentials.js.map\n`,
    'essentials.js.map': JSON.stringify({ ...JSON.parse(map), sourcesContent: [source] }),
    'extras.js': transformSync(extras.join('\n'), { loader: 'ts' }).code,
    'index.js': `export * from './essentials.js'; export * from './extras.js';`,
  };
  rmSync(join(web, 'index.js.map'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(web, name), text);
}

/** Runs after all else that writes JavaScript to dist/esm. */
export async function buildWeb(root) {
  const [esm, web] = ['dist/esm', 'dist/web'].map((folder) => join(root, folder));
  rmSync(web, { recursive: true, force: true });
  cpSync(esm, web, {
    recursive: true,
    filter: (path) => !isDeclaration(path) && !isIn(NODE_ONLY, slashed(esm, path)),
  });
  const imports = platformFiles('default');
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
