// A project file, or a folder with the plugin's `imports`, which is a project of that one input.
import { statSync } from 'node:fs';
import { type OpenProject, type OpenProjectOptions, VfsError, openProject } from '../../index.js';
import art from '../art/index.js';

export const isFolder = (path: string): boolean | undefined =>
  statSync(path, { throwIfNoEntry: false })?.isDirectory();

export const isProjectFile = (path: string): boolean => /\.json$/i.test(path) && isFolder(path) === false;

/** Whether what the plugin is given is opened as a project. */
export function isProject(path: string, { imports = [] }: Pick<OpenProjectOptions, 'imports'>): boolean {
  if (isProjectFile(path)) return true;
  if (imports.length === 0) return false;
  if (isFolder(path) !== false) return true;
  const advice = 'In a configuration, give the rules to a project, and mount that with Type="Project".';
  throw new VfsError('EINVAL', `"imports" is for a folder or a project file. ${advice}`);
}

/** The importers of `jade-vfs/art` need not be named in `plugins`. */
export function openProjectAt(path: string, options: OpenProjectOptions): Promise<OpenProject> {
  const project = isProjectFile(path) || !options.imports ? path : { version: 1 as const, inputs: [path] };
  return openProject(project, { ...options, plugins: [...(options.plugins ?? []), art] });
}
