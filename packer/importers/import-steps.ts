// Turns either kind of importer into steps, and runs one.
import { digest } from '#digest';
import { type Bytes, copyFileData, encodeText, toHex } from '../../lib/bytes/bytes.js';
import { VfsError, quote } from '../../lib/errors.js';
import { cleanPath, folderOf } from '../../lib/paths/path.js';
import type { BatchImporter, ImportFile, ImportStep, Importer } from '../../lib/plugins/importer.js';
import type { OptionValues } from '../../lib/plugins/options.js';
import type { ResultKey } from './import-cache.js';

/** An importer with the options of one rule. */
export interface Recipe {
  importer: Importer | BatchImporter;
  options: OptionValues;
}

/** Changes with the layout of the cache's files. */
const CACHE_FORMAT = 2;

/** Nothing but a `version` says that an importer's code is the same in another run. */
const runIds = new WeakMap<object, string>();

function revisionOf(importer: Recipe['importer']): string | number {
  if (!runIds.has(importer)) runIds.set(importer, toHex(digest.random(16)));
  return importer.version ?? runIds.get(importer)!;
}

function checkSteps(steps: ImportStep[], files: readonly ImportFile[]): ImportStep[] {
  const isStep = (step: ImportStep): boolean =>
    Array.isArray(step?.files) && typeof step.convert === 'function';
  if (!Array.isArray(steps) || !steps.every(isStep))
    throw new VfsError('EINVAL', 'Its plan() must return a list of steps, as in [{ files, convert }].');
  const free = new Set(files);
  for (const file of steps.flatMap((step) => step.files)) {
    if (!free.delete(file))
      throw new VfsError('EINVAL', `Its plan() has ${quote(String(file?.path))} twice, or was not given it.`);
  }
  return steps;
}

/** An importer with `convert` has a step for each file. */
export async function planSteps(
  { importer, options }: Recipe,
  files: readonly ImportFile[],
  signal: AbortSignal | undefined,
): Promise<ImportStep[]> {
  if ('plan' in importer)
    return checkSteps(await importer.plan([...files], { ...options }, { signal }), files);
  return files.map((file) => ({
    files: [file],
    convert: async () =>
      importer.convert(
        { path: file.path, name: file.name, bytes: await file.read(), signal },
        { ...options },
      ),
  }));
}

/** Differs whenever the step's result may. */
export async function keyOf({ importer, options }: Recipe, step: ImportStep): Promise<ResultKey> {
  const code = String('plan' in importer ? importer.plan : importer.convert);
  const inputs = step.files.map(({ path, hash }) => [path, hash]);
  const recipe = [CACHE_FORMAT, importer.id, revisionOf(importer), code, options, inputs, step.key];
  // Steps without files may have nothing else to tell them apart.
  if (inputs.length === 0) recipe.push(String(step.convert));
  const hash = await digest.sha256(encodeText(JSON.stringify(recipe)));
  return { hash, isLasting: importer.version !== undefined };
}

/** What the step makes, by clean path. */
export async function runStep({ importer }: Recipe, step: ImportStep): Promise<[string, Bytes][] | null> {
  const result = await step.convert();
  if (result === null) return null;
  // An ArrayBuffer or a Blob has no fields, and would pass for no files.
  if (Object.prototype.toString.call(result) !== '[object Object]')
    throw new VfsError('EINVAL', `Its convert() must return files by path, as in { 'a.txt': bytes }.`);
  const folder = 'plan' in importer ? '' : folderOf(step.files[0].path);
  return Object.entries(result).map(([path, data]) => [
    cleanPath(/^[/\\]/.test(path) ? path : `${folder}/${path}`),
    copyFileData(data),
  ]);
}
