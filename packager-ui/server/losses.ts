// What a write to the disk would destroy, found before it is made.
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';
import {
  type FileSource,
  type Project,
  type Secret,
  StorageSource,
  VfsError,
  openStorage,
} from '../../index.js';
import { innerSources } from './encryption.js';
import type { BuildRequest } from './protocol.js';
import type { Work } from './work.js';

const real = (path: string): string => (existsSync(path) ? realpathSync.native(path) : path);

/** Whether two paths name one file, by whatever links it is reached. */
export const isSameFile = (one: string, other: string): boolean => real(one) === real(other);

export const inputPathsOf = ({ inputs = [] }: Project): string[] =>
  inputs.map((input) => (typeof input === 'string' ? input : input.path));

/** Whether a file on disk is one of the project's inputs, by whatever link it is reached. */
export const isInput = (project: Project, path: string): boolean =>
  inputPathsOf(project).some((input) => isSameFile(input, path));

/** The folder among the project's inputs in which a path on disk lies. */
export const inputAround = (project: Project, path: string): string | undefined =>
  inputPathsOf(project).find((input) => path.startsWith(input + sep));

/** The folders and archives on disk that a source reads, such as the layers of a configuration. */
export function layerPathsOf(source: FileSource): string[] {
  const own = source.location !== undefined && isAbsolute(source.location) ? [source.location] : [];
  return [...own, ...innerSources(source).flatMap(layerPathsOf)];
}

/** All on the disk that the work is made from, whether it is there just now or not. */
export function originalsOf({ project, inputs }: Work): string[] {
  const added = (project.edits ?? []).flatMap((edit) => ('add' in edit ? edit.add : []));
  const layers = [...inputs.sources.values()].flatMap(layerPathsOf);
  return [...new Set([...inputPathsOf(project), ...layers, ...added])].filter((path) => isAbsolute(path));
}

/** Asks one question about all that would be lost, unless the user has answered it. */
export function assertAccepted(losses: string[], { replace }: { replace?: boolean }): void {
  if (!replace && losses.length > 0) throw new VfsError('REPLACES', losses.join(' '));
}

export const lossOfFile = (path: string): string[] =>
  existsSync(path) ? [`“${basename(path)}” exists already. It will be replaced.`] : [];

/** A build replaces the work's own output, and what it has built, without a question. */
export const lossOfOutput = (work: Work, output: string): string[] =>
  output === work.project.output || work.built.has(output) ? [] : lossOfFile(output);

/** The archive that is the work's only input, if it lies at this path. It alone may be built over. */
export function soleArchiveAt({ project, inputs }: Work, path: string): StorageSource | undefined {
  const [input, ...others] = project.inputs ?? [];
  if (typeof input !== 'string' || others.length > 0 || !isSameFile(input, path)) return undefined;
  const source = inputs.sources.get(input);
  return source instanceof StorageSource ? source : undefined;
}

/** Refuses an archive in the place of the project file, or of any of `originals`. */
export function assertNotOriginal(work: Work, output: string, originals = originalsOf(work)): void {
  if (
    ![...originals, ...(work.projectFile ? [work.projectFile] : [])].some((path) => isSameFile(path, output))
  )
    return;
  const message = `The archive is made from “${basename(output)}”, which would be lost. Choose another name.`;
  throw new VfsError('EINVAL', message);
}

/** How the archive at a path is locked: not at all, with this secret, or with another. */
export async function lockAt(
  work: Work,
  path: string,
  secret: Secret | undefined,
): Promise<'none' | 'same' | 'other'> {
  try {
    await using archive = await openStorage(path, { ...work.inputs.settings, secret, onWarning: () => {} });
    return archive.info.encrypted ? 'same' : 'none';
  } catch (error) {
    return (error as VfsError).code === 'ERR_VFS_SECRET' ? 'other' : 'none';
  }
}

/** What would be written plain is for `pack` to tell. */
function lossOfLock({ output, encrypt }: BuildRequest, lock: string): string[] {
  const isChanged = encrypt && lock === 'other';
  return isChanged ? [`“${basename(output)}” has another password, which will no longer open it.`] : [];
}

/** What a build loses beyond what the user's edits took out. `lock` is that of the archive that it replaces. */
export function lossesOfBuild(work: Work, settings: BuildRequest, lock: string): string[] {
  const { output, format } = settings;
  const name = `“${basename(output)}”`;
  const own = soleArchiveAt(work, output)?.info;
  const isEmptied = work.catalogue.files.size === 0 && existsSync(output);
  return [
    ...lossOfOutput(work, output),
    ...lossOfLock(settings, lock),
    ...(own && own.format !== format
      ? [`${name} is a ${own.format} archive, and will become a ${format}.`]
      : []),
    ...(own ? [...work.inputs.warnings].slice(0, 3) : []),
    ...(work.missing.length > 0
      ? ['The archive will lack what is missing.', ...work.missing.slice(0, 3)]
      : []),
    ...(isEmptied ? [`There are no files, so ${name} will become an empty archive.`] : []),
  ];
}

/** A game opens a patch and what it lies over with one password. */
export async function lossOfPassword(
  work: Work,
  base: FileSource,
  secret: Secret | undefined,
): Promise<string[]> {
  for (const path of secret === undefined ? [] : layerPathsOf(base))
    if ((await lockAt(work, path, secret)) === 'other')
      return [`“${basename(path)}” has another password, so a game with that one cannot open the patch.`];
  return [];
}

/** Tells whether a path on disk, which need not exist, is one of the work's originals or lies in one. */
function amongOriginals(work: Work): (path: string) => boolean {
  const originals = new Set(originalsOf(work).map(real));
  const isOriginal = (path: string): boolean =>
    originals.has(path) || (dirname(path) !== path && isOriginal(dirname(path)));
  return (path) => isOriginal(existsSync(path) ? real(path) : join(real(dirname(path)), basename(path)));
}

/** Refuses an extraction over the files that it reads: after a rename, one would be gone before its turn. */
export function assertOriginalsKept(work: Work, to: string, paths: string[]): void {
  const isOriginal = amongOriginals(work);
  for (const path of paths) {
    const target = join(to, path);
    if (!existsSync(target) || !isOriginal(target)) continue;
    const message = `“${target}” is one of your original files, and would be replaced. Extract to another folder.`;
    throw new VfsError('EINVAL', message);
  }
}
