// Fails if modules import each other in a circle as they load. Imports of types and import() do not count.
import { build } from 'esbuild';
import { posix } from 'node:path';
import { includedFiles, isModule, platformSources, root } from './manifest.mjs';

const files = includedFiles().filter(isModule);
const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: files,
  outbase: '.',
  outdir: '.',
  format: 'esm',
  write: false,
  metafile: true,
});

const stem = (file) => file.replace(/\.(js|tsx?)$/, '');

/** Each circle that a walk of the graph closes, as a line. */
function cyclesUnder(condition) {
  const platform = platformSources(condition);
  const importsOf = (file) =>
    (metafile.outputs[`${file}.js`]?.imports ?? [])
      .filter(({ kind, path }) => kind === 'import-statement' && /^[.#]/.test(path))
      .map(({ path }) => stem(platform[path] ?? posix.join(file, '..', path)));
  const cycles = [];
  const seen = new Set();
  function visit(file, trail) {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file].join(' -> '));
    if (seen.has(file)) return;
    seen.add(file);
    for (const next of importsOf(file)) visit(next, [...trail, file]);
  }
  for (const file of files) visit(stem(file), []);
  return cycles;
}

const cycles = new Set(['node', 'default'].flatMap(cyclesUnder));
for (const cycle of cycles) console.error(`A cycle of imports: ${cycle}`);
process.exitCode = cycles.size > 0 ? 1 : 0;
