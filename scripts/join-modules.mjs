// Joins the modules that an entry loads at once into one core.js. Each stays as a stub, so every path still imports.
import { build } from 'esbuild';
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { rewrite, slashed } from './dist-files.mjs';
import { manifest } from './manifest.mjs';

const specifierOf = (folder, file) => `./${slashed(folder, file)}`.replace(/^\.\/\.\./, '..');
const reexport = (names, from) => `export { ${names.join(', ')} } from '${from}';\n`;

/** The file that each `#` import means under a condition, as a path below dist/esm. */
export function platformFiles(condition) {
  return Object.fromEntries(
    Object.entries(manifest.imports).map(([name, paths]) => [
      name,
      rewrite(paths[condition], 'dist/esm/', ''),
    ]),
  );
}

function save({ outputFiles }) {
  for (const { path, contents } of outputFiles) writeFileSync(path, contents);
}

/** Bundles modules of the folder in memory. `leaveOut` gives the specifier for an import that is to stay one. */
function bundle({ folder, platform }, options, leaveOut) {
  const resolve = (request) => {
    const path = request.kind === 'entry-point' ? undefined : leaveOut(request);
    return path === undefined ? undefined : { path, external: true };
  };
  return build({
    absWorkingDir: folder,
    platform,
    tsconfigRaw: {},
    bundle: true,
    format: 'esm',
    write: false,
    metafile: true,
    plugins: [{ name: 'leave-out', setup: ({ onResolve }) => onResolve({ filter: /./ }, resolve) }],
    ...options,
  });
}

/** Bundles a module's text, but for other packages and what it loads lazily. */
function bundleEagerPart(job, contents, options) {
  return bundle(
    job,
    { stdin: { contents, resolveDir: job.folder }, ...options },
    ({ kind, path, resolveDir }) => {
      if (!/^[.#]/.test(path)) return path;
      if (kind !== 'dynamic-import') return undefined;
      return path.startsWith('.') ? specifierOf(job.folder, join(resolveDir, path)) : path;
    },
  );
}

/** The modules that the entry needs, each with the names that it exports. */
async function findCoreModules(job) {
  const [{ inputs }] = Object.values((await bundleEagerPart(job, job.entry)).metafile.outputs);
  const files = Object.keys(inputs).filter((file) => inputs[file].bytesInOutput > 0 && file !== 'index.js');
  const each = { entryPoints: files, outbase: '.', outdir: '.', allowOverwrite: true };
  const { outputs } = (await bundle(job, each, ({ path }) => path)).metafile;
  return files.map((file) => ({ file, names: outputs[file].exports }));
}

/** Has every other module import core.js itself, so that nothing has to load the stubs. */
export async function inlineStubs(job, files) {
  const { folder, imports, leaveAlone = () => false } = job;
  const core = join(folder, 'core.js');
  const stubs = files.map((file) => join(folder, file));
  const others = readdirSync(folder, { recursive: true })
    .map((file) => join(folder, file))
    .filter((file) => file.endsWith('.js') && !leaveAlone(slashed(folder, file)))
    .filter((file) => file !== core && !stubs.includes(file));
  const relink = async (file) => {
    const options = {
      entryPoints: [file],
      outfile: file,
      allowOverwrite: true,
      sourcemap: existsSync(`${file}.map`),
    };
    const result = await bundle(job, options, ({ kind, path, resolveDir }) => {
      const target =
        path === 'core' ? core : path in imports ? join(folder, imports[path]) : join(resolveDir, path);
      if (stubs.includes(target) && kind !== 'dynamic-import') return undefined;
      return path === 'core' || path in imports ? specifierOf(dirname(file), target) : path;
    });
    save(result);
  };
  await Promise.all(others.map(relink));
  // What loads a core module lazily still needs its stub.
  await Promise.all(stubs.map(relink));
}

/**
 * Writes core.js for `job.entry`, the text of a module, and returns the files that went into it. `inlineStubs` must
 * follow. Two modules may export one name, so core.js numbers them, and each stub takes the number off.
 */
export async function joinCore(job) {
  const modules = await findCoreModules(job);
  const numbered = modules.map(({ file, names }, number) =>
    reexport(
      names.map((name) => `${name} as ${name}$${number}`),
      `./${file}`,
    ),
  );
  save(await bundleEagerPart(job, numbered.join(''), { outfile: 'core.js', sourcemap: true }));
  modules.forEach(({ file, names }, number) => {
    const own = names.map((name) => `${name}$${number} as ${name}`);
    writeFileSync(join(job.folder, file), reexport(own, 'core'));
    rmSync(join(job.folder, `${file}.map`));
  });
  return modules.map(({ file }) => file);
}
