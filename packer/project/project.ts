import { disk } from '#disk';
import { explain, quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { resolveLimits } from '../../lib/limits.js';
import { isRemote } from '../../lib/paths/location.js';
import { Glob } from '../../lib/paths/glob.js';
import { cleanPath, pathWithin } from '../../lib/paths/path.js';
import { PluginSet } from '../../lib/plugins/plugin-set.js';
import { absolutePath } from '../../io/disk/file-system.js';
import { isLocation } from '../../sources/storage/open-storage.js';
import type { OpenSourceOptions } from '../input/open-input.js';
import { type ImportResult, type ImportRule, runImports } from '../importers/importing.js';
import { tracesOf } from '../importers/import-traces.js';
import { Assembly } from './assembly.js';
import { checkProject } from './project-check.js';
import { readProjectFile } from './project-file.js';
import { ProjectNesting } from './project-nesting.js';
import { type LeftOut, ProjectSource } from './project-source.js';
import { outputPath } from '../../updates/archive-output.js';
import { isOwnOutput } from '../../updates/publish/site-folder.js';
import type { PackOptions } from '../write-archive.js';

/** A folder, an archive, a configuration or another project whose files go into the archive. */
export interface ProjectInput {
  path: string;
  /** The folder of the input to take. Default: all of it. */
  from?: string;
  /** The folder of the archive in which its files appear. Default: the root. */
  at?: string;
  /** Globs on the paths below `from`. Only what matches is taken. */
  include?: readonly string[];
  /** Globs on the paths below `from`. What matches is left out. */
  exclude?: readonly string[];
  /** For a configuration: the names of the sources to take. Default: all but saves, mods and development servers. */
  layers?: readonly string[];
}

/** One change to the inputs' files. `add` names a file or folder on disk. All other paths are literal, and in the archive. */
export type ProjectEdit =
  { add: string; to: string } | { move: string; to: string } | { delete: string } | { folder: string };

const SETTINGS = [
  'format',
  'filters',
  'rules',
  'exclude',
  'allow',
  'order',
  'partSize',
  'keep',
  'release',
  'id',
] as const;

interface PackSettings extends Pick<PackOptions, (typeof SETTINGS)[number]> {
  /** Paths or URLs of older versions, from which deltas are stored. */
  deltaFrom?: readonly string[];
}

/** A project file. Its paths on disk are relative to the file, or for an object to the working folder. */
export interface Project extends PackSettings {
  version: 1;
  /** As in a `Vfs`, the first that has a file wins. */
  inputs?: readonly (string | ProjectInput)[];
  /** Applied in order to what the inputs hold. */
  edits?: readonly ProjectEdit[];
  /** Applied to what the edits and `exclude` leave. */
  imports?: readonly ImportRule[];
  output?: string;
  /** A folder for the hashes of its files, which serves every call that is given no other. */
  cache?: string;
  encrypt?: boolean;
  /** The path of the file with the key that `jade-vfs pack` and the Packager sign with. */
  keyFile?: string;
  /** The path or URL of the published release that `jade-vfs pack` and the Packager build on. */
  previous?: string;
  /** The host whose limits the Packager checks, by its name there. */
  host?: string;
  /** For people. */
  comment?: string;
}

/** For `openProject`. */
export interface OpenProjectOptions extends OpenSourceOptions {
  /** Opens an input in place of `openSource`, as from a cache. What it returns is left open. */
  openInput?(path: string): Promise<FileSource>;
  /** Skips a missing input and an edit that cannot be made: each gives a warning, and is not in `project`. A file that fails to import stays as it is. */
  lenient?: boolean;
  /** For a project that is given as an object: the file that it is saved in, which is never one of its files. */
  file?: string;
  /** Rules in place of the project's own. */
  imports?: readonly (string | ImportRule)[];
}

/** A project with its inputs open. */
export interface OpenProject {
  /** All that goes into the archive. A folder's names are read once. The caller closes it. */
  source: FileSource;
  /** What the project says about packing. Add the secret, and any signing key. */
  options: PackSettings;
  /** Whether the archive must be encrypted. */
  encrypt: boolean;
  /** The absolute path of the archive, if the project names one. */
  output: string | undefined;
  /** The project, checked, with its paths on disk made absolute. */
  project: Project;
  /** The same, with what `lenient` has skipped. */
  declared: Project;
  /** What each importer made of which files, in the order of the rules. With `lenient`, the failures too. */
  imported: ImportResult[];
  /** What the inputs have but `source` does not, at or below a path. A folder stands for all that is in it. */
  leftOut(path?: string): LeftOut[];
  /** The innermost source that a file of `source` comes from, and its path there. For a file that an importer made, also the first that it was made from. */
  originOf(path: string): { source: FileSource; path: string; importedFrom?: string } | undefined;
}

function withAbsolutePaths(project: Project, folder: string): Project {
  // A project that was written on Windows must build anywhere.
  const resolve = (path: string): string =>
    isRemote(path)
      ? path
      : disk.path.resolve(folder, path.startsWith('/') ? path : path.replaceAll('\\', '/'));
  const { inputs, edits, output, cache, keyFile, previous, deltaFrom } = project;
  return {
    ...project,
    inputs: inputs?.map((input) =>
      typeof input === 'string' ? resolve(input) : { ...input, path: resolve(input.path) },
    ),
    edits: edits?.map((edit) => ('add' in edit ? { ...edit, add: resolve(edit.add) } : edit)),
    output: output && resolve(output),
    ...(cache && { cache: resolve(cache) }),
    ...(keyFile && { keyFile: resolve(keyFile) }),
    ...(previous && { previous: resolve(previous) }),
    ...(deltaFrom && { deltaFrom: deltaFrom.map(resolve) }),
  };
}

function load(from: string | URL | Project, options: OpenProjectOptions): Project {
  const plugins = new PluginSet(options.plugins);
  const limits = resolveLimits(options.limits);
  const { imports } = options;
  const check = (value: unknown): Project => {
    const own = checkProject(value, plugins, limits);
    return imports ? { ...own, ...checkProject({ version: 1, imports }, plugins, limits) } : own;
  };
  if (!isLocation(from)) return withAbsolutePaths(check(from), absolutePath('.'));
  try {
    const path = absolutePath(from);
    const project = check(readProjectFile(path, limits));
    return withAbsolutePaths(project, disk.path.dirname(path));
  } catch (error) {
    throw explain(error, `Cannot open the project ${quote(String(from))}`, { path: String(from) });
  }
}

/** The Packager keeps dropped files in a folder beside the project file. */
function ownFilesOf(
  file: string | undefined,
  output: string | undefined,
): ((path: string) => boolean) | undefined {
  if (!file && !output) return undefined;
  const [head, ...others] = [output, file, file?.replace(/(\.json)?$/i, '.files')].map(
    (path) => path && outputPath(path),
  );
  return (path) => others.includes(path) || (!!head && isOwnOutput(head, path));
}

/** Opens a project's inputs, with its edits made, as one source. */
export async function openProject(
  from: string | URL | Project,
  options: OpenProjectOptions,
  nesting = new ProjectNesting(),
): Promise<OpenProject> {
  const project = load(from, options);
  const { exclude, output, encrypt = false } = project;
  const file = isLocation(from) ? absolutePath(from) : options.file;
  const first = project.inputs?.[0];
  const assembly = new Assembly(options, nesting, openProject);
  try {
    const tree = await assembly.treeOf(project);
    const source = new ProjectSource(tree, {
      name: options.name,
      owned: assembly.owned,
      shipping: { allow: project.allow, withheld: assembly.withheld },
      excluded: new Glob(exclude ?? [], { limits: options.limits }),
      isOwn: ownFilesOf(file, output),
      encrypt,
      cache: project.cache,
      definedBy: file ?? (typeof first === 'string' ? first : first?.path),
    });
    const imported = project.imports?.length ? await runImports(tree, source, project.imports, options) : [];
    const { converted, sourceOf } = tracesOf(imported);
    const settings = [...SETTINGS, 'deltaFrom' as const].map((name) => [name, project[name]]);
    return {
      source,
      options: Object.fromEntries(settings.filter(([, value]) => value !== undefined)),
      encrypt,
      output,
      project: assembly.usableOf(project),
      declared: project,
      imported,
      leftOut: (path = '') => [
        ...source.leftOut(path),
        ...tree.dropped(cleanPath(path)),
        ...converted.filter((file) => pathWithin(cleanPath(path), file.path) !== undefined),
      ],
      originOf(path) {
        const origin = source.originOf(path);
        const importedFrom = sourceOf(path);
        return origin && importedFrom !== undefined ? { ...origin, importedFrom } : origin;
      },
    };
  } catch (error) {
    await Promise.allSettled(assembly.owned.map((source) => source.close()));
    throw error;
  }
}
