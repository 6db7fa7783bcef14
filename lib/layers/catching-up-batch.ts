import { catchUp } from './catching-up.js';
import { Request } from './request.js';
import type { SourceCore } from './source-core.js';

/** `catchUp` for the files, folders and globs of a batch. For a glob or a long list, layers learn all that they have. */
export function catchUpOn(core: SourceCore, paths: string | readonly string[]): Promise<unknown> | undefined {
  const { shared } = core.stack;
  if (shared.length === 0) return undefined;
  const all = [paths].flat();
  const arePlain = all.length <= 16 && all.every((path) => typeof path === 'string' && !/[*?[{]/.test(path));
  return Promise.allSettled(
    arePlain
      ? all.map((path) => catchUp(new Request(core, path)))
      : shared.map((layer) => layer.core.driver.refreshPath!('')),
  );
}
