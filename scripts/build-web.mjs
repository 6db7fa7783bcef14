// Builds dist/web, which bundlers take for pages: dist/esm, with all that mounts and reads a .jpak joined in core.js.
// Left file for file, bundlers cut that code into 16 to 35 chunks, each compressed apart, and a page loads far more.
import { build, transformSync } from 'esbuild';
import { cpSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';

const NODE_ONLY = ['cli', 'packager-ui', 'lib/platform/node'];

const SMALLEST_GAME = `
  export { Vfs, openStorage } from './index.js';
  export { openHttpStream } from './sources/http/http-stream.js';`;

const specifierOf = (folder, file) =>
  `./${relative(folder, file).replaceAll(sep, '/')}`.replace(/^\.\/\.\./, '..');
const reexport = (names, from) => `export { ${names.join(', ')} } from '${from}';\n`;

/** Bundles modules of dist/web in memory. `leaveOut` gives the specifier for an import that is to stay one. */
function bundle(web, options, leaveOut) {
  const resolve = (request) => {
    const path = request.kind === 'entry-point' ? undefined : leaveOut(request);
    return path === undefined ? undefined : { path, external: true };
  };
  return build({
    absWorkingDir: web,
    tsconfigRaw: {},
    bundle: true,
    format: 'esm',
    write: false,
    metafile: true,
    plugins: [{ name: 'leave-out', setup: ({ onResolve }) => onResolve({ filter: /./ }, resolve) }],
    ...options,
  });
}

/** Bundles a module's text, but for what it loads lazily. */
function bundleEagerPart(web, contents) {
  return bundle(web, { stdin: { contents, resolveDir: web } }, ({ kind, path, resolveDir }) => {
    if (kind !== 'dynamic-import') return undefined;
    return path.startsWith('.') ? specifierOf(web, join(resolveDir, path)) : path;
  });
}

/** The modules that the smallest game needs, each with the names that it exports. */
async function findCoreModules(web) {
  const [{ inputs }] = Object.values((await bundleEagerPart(web, SMALLEST_GAME)).metafile.outputs);
  const files = Object.keys(inputs).filter((file) => inputs[file].bytesInOutput > 0 && file !== 'index.js');
  const each = { entryPoints: files, outbase: '.', outdir: '.', allowOverwrite: true };
  const { outputs } = (await bundle(web, each, ({ path }) => path)).metafile;
  return files.map((file) => ({ file, names: outputs[file].exports }));
}

/** Two modules may export one name, so core.js numbers them, and each module becomes a stub that takes that off. */
async function joinCore(web, modules) {
  const numbered = modules.map(({ file, names }, number) =>
    reexport(
      names.map((name) => `${name} as ${name}$${number}`),
      `./${file}`,
    ),
  );
  const [{ text }] = (await bundleEagerPart(web, numbered.join(''))).outputFiles;
  // HTTP is in this very file, and a page should not spend a round trip on finding that out.
  writeFileSync(
    join(web, 'core.js'),
    text.replace('await import("./sources/http/http-stream.js")', '{ openHttpStream }'),
  );
  modules.forEach(({ file, names }, number) => {
    const own = names.map((name) => `${name}$${number} as ${name}`);
    writeFileSync(join(web, file), reexport(own, 'core'));
  });
}

/** Has every other module import core.js itself, since esbuild would make an empty chunk of each stub. */
async function inlineStubs(web, stubs, imports) {
  const core = join(web, 'core.js');
  const others = readdirSync(web, { recursive: true })
    .map((file) => join(web, file))
    .filter((file) => file.endsWith('.js') && file !== core && !stubs.includes(file));
  const rewrite = async (file) => {
    const { outputFiles } = await bundle(web, { entryPoints: [file] }, ({ kind, path, resolveDir }) => {
      const target =
        path === 'core' ? core : path in imports ? join(web, imports[path]) : join(resolveDir, path);
      if (stubs.includes(target) && kind !== 'dynamic-import') return undefined;
      return path === 'core' || path in imports ? specifierOf(dirname(file), target) : path;
    });
    writeFileSync(file, outputFiles[0].text);
  };
  await Promise.all(others.map(rewrite));
  // What loads a core module lazily still needs its stub.
  await Promise.all(stubs.map(rewrite));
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
  const platforms = Object.entries(JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).imports);
  const imports = Object.fromEntries(
    platforms.map(([name, paths]) => [name, paths.default.replace('dist/esm/', '')]),
  );
  writeFileSync(
    join(web, 'package.json'),
    JSON.stringify({ type: 'module', sideEffects: false, imports }, null, 2),
  );

  const modules = await findCoreModules(web);
  await joinCore(web, modules);
  const files = modules.map(({ file }) => file);
  splitEntry(web, readFileSync(join(root, 'index.ts'), 'utf8'), files);
  await inlineStubs(
    web,
    files.map((file) => join(web, file)),
    imports,
  );
}
