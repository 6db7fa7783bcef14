import { digest } from '#digest';
import { copyFileData, encodeText } from '../../lib/bytes/bytes.js';
import { VfsError, codeOf, explain, quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { enforceLimit, resolveLimits } from '../../lib/limits.js';
import { fold } from '../../lib/paths/fold.js';
import { Glob } from '../../lib/paths/glob.js';
import { cleanPath, folderOf, nameOf } from '../../lib/paths/path.js';
import type { Importer } from '../../lib/plugins/importer.js';
import type { OptionValues } from '../../lib/plugins/options.js';
import type { CommonOptions } from '../../lib/plugins/plugin.js';
import { PluginSet } from '../../lib/plugins/plugin-set.js';
import type { LeftOut } from '../project/project-source.js';
import { type ProjectTree, type TreeNode, nodeAt } from '../project/project-tree.js';
import { ImportCache, type Imported, revisionOf } from './import-cache.js';
import { ImportedSource } from './imported-source.js';

/** Has an importer convert files. The first rule that matches a file takes it. */
export interface ImportRule {
  /** The importer's id. */
  type: string;
  /** Globs. Default: every file that has one of the importer's endings. */
  pattern?: string | readonly string[];
  options?: OptionValues;
}

interface Job {
  path: string;
  /** Without its ending. */
  name: string;
  importer: Importer;
  options: OptionValues;
}

function jobsIn(source: FileSource, rules: readonly ImportRule[], { plugins, limits }: CommonOptions): Job[] {
  const known = new PluginSet(plugins);
  const choices = rules.map(({ type, pattern = '*', options = {} }) => ({
    importer: known.importer(type),
    glob: new Glob(pattern, { limits }),
    options,
  }));
  const endless = choices.find(({ importer }) => !Array.isArray(importer.endings))?.importer;
  if (endless) throw new VfsError('EINVAL', `The importer ${quote(endless.id)} needs a list of endings.`);
  return source.getFiles('', { recurse: true }).flatMap((listed) => {
    const path = cleanPath(listed);
    for (const { importer, glob, options } of choices) {
      const ending = importer.endings.find((candidate) => fold(path).endsWith(fold(candidate)));
      if (ending === undefined || !glob.matches(path)) continue;
      return { path, name: nameOf(path.slice(0, path.length - ending.length)), importer, options };
    }
    return [];
  });
}

function filesOf(result: unknown, folder: string): Imported {
  // An ArrayBuffer or a Blob has no fields, and would pass for no files.
  if (Object.prototype.toString.call(result) !== '[object Object]')
    throw new VfsError('EINVAL', `Its convert() must return files by path, as in { 'a.txt': bytes }.`);
  return Object.entries(result as object).map(([path, data]) => [
    cleanPath(/^[/\\]/.test(path) ? path : `${folder}/${path}`),
    copyFileData(data),
  ]);
}

async function convert(
  source: FileSource,
  { path, name, importer, options }: Job,
  cache: ImportCache,
  signal: AbortSignal | undefined,
): Promise<{ key: string; files: Imported }> {
  const bytes = await source.readFile(`/${path}`, { signal });
  const recipe = [
    importer.id,
    revisionOf(importer),
    String(importer.convert),
    options,
    path,
    await digest.sha256(bytes),
  ];
  const key = await digest.sha256(encodeText(JSON.stringify(recipe)));
  const cached = await cache.get(importer, path, key);
  if (cached) return { key, files: cached };
  const files = filesOf(
    await importer.convert({ path, name, bytes, signal }, { ...options }),
    folderOf(path),
  );
  await cache.set(importer, path, key, files);
  return { key, files };
}

/** Puts all the files in, or none. */
function place(tree: ProjectTree, holder: ImportedSource, files: Imported): void {
  const placed: string[] = [];
  try {
    for (const [number, [path]] of files.entries()) {
      if (tree.find(path)) {
        const advice = 'Have the importer give it another name, or remove that.';
        throw new VfsError('EEXIST', `It makes ${quote(path)}, which the project has already. ${advice}`);
      }
      tree.put(nodeAt(holder, String(number))!, path);
      placed.push(path);
    }
  } catch (error) {
    placed.forEach((path) => tree.remove(path));
    throw error;
  }
}

/**
 * Replaces each file that a rule takes with what its importer makes of it, and returns those that are so left out.
 * `source` shows the tree. If `lenient`, a file that fails stays as it is, with a warning.
 */
export async function runImports(
  tree: ProjectTree,
  source: FileSource,
  rules: readonly ImportRule[],
  options: CommonOptions & { lenient?: boolean },
): Promise<LeftOut[]> {
  const { signal, onWarning, lenient } = options;
  const cache = new ImportCache(onWarning);
  const limits = resolveLimits(options.limits);
  const converted: LeftOut[] = [];
  let heldSize = 0;
  for (const job of jobsIn(source, rules, options)) {
    const { path, importer } = job;
    let original: TreeNode | undefined;
    try {
      enforceLimit(limits, 'importSize', source.stat(`/${path}`)?.size ?? 0);
      const { key, files } = await convert(source, job, cache, signal);
      const size = files.reduce((total, [, bytes]) => total + bytes.length, 0);
      enforceLimit(limits, 'heldSize', heldSize + size);
      original = tree.remove(path);
      place(tree, new ImportedSource(path, key, files), files);
      heldSize += size;
      converted.push({ path, kind: 'imported', reason: `the importer ${quote(importer.id)} converts it` });
    } catch (error) {
      signal?.throwIfAborted();
      const { message } = explain(
        error,
        `The importer ${quote(importer.id)} fails on ${quote(path)}`,
      ) as Error;
      const cause = new VfsError(
        codeOf(error) === 'ERR_VFS_LIMIT' ? 'ERR_VFS_LIMIT' : 'ERR_VFS_IMPORT',
        message,
        { path, cause: error },
      );
      if (!lenient) throw cause;
      if (original) tree.put(original, path);
      onWarning?.({ message, path, cause });
    }
  }
  return converted;
}
