import { VfsError } from '../lib/errors.js';
import type { CommonOptions } from '../lib/plugins/plugin.js';
import type { Secret } from '../lib/secret.js';
import type { Vfs } from '../lib/vfs.js';
import type { HttpOptions } from './http/http-options.js';

/** For `loadVfs`. */
export interface LoadOptions extends CommonOptions, HttpOptions {
  /** The values of the names that `Secret` attributes give. The environment is asked after these. */
  secrets?: Record<string, Secret>;
  /** Serves every `Secret` that has no value otherwise. */
  secret?: Secret;
  /** The values of `${NAME}`. */
  variables?: Record<string, string>;
}

export async function loadVfs(location: string | URL, options: LoadOptions): Promise<Vfs> {
  throw new VfsError('ERR_VFS_UNSUPPORTED', `Loading ${location} is not built yet.`, { cause: options });
}
