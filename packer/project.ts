import { VfsError } from '../lib/errors.js';
import type { FileSource } from '../lib/file-source.js';
import type { OpenSourceOptions } from './input.js';
import type { PackOptions } from './write-archive.js';

/** A project file. */
export interface Project {
  version: 1;
}

/** For `openProject`. */
export type OpenProjectOptions = OpenSourceOptions;

/** A project with its inputs open. */
export interface OpenProject {
  /** All that goes into the archive. The caller closes it. */
  source: FileSource;
  /** What the project says about packing. Add the secret. */
  options: Pick<PackOptions, 'format' | 'filters' | 'rules' | 'exclude' | 'order'>;
  /** Whether the archive must be encrypted. */
  encrypt: boolean;
  /** The absolute path of the archive, if the project names one. */
  output: string | undefined;
}

export async function openProject(
  from: string | URL | Project,
  options: OpenProjectOptions,
): Promise<OpenProject> {
  throw new VfsError('ERR_VFS_UNSUPPORTED', `Opening ${from} is not built yet.`, { cause: options });
}
