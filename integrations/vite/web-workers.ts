// Vite bundles each web worker on its own, and apart from the page.
import { type ResolvedConfig, type Rollup, normalizePath } from 'vite';
import { VfsError } from '../../index.js';

/** An inline worker has no URL from which to find the first archive, so its page puts that in this global. */
export const ARCHIVE_OF_INLINE_WORKER = 'self.jadeVfsArchive';

export const INLINE_WORKER = /[?&](shared)?worker\b.*&inline\b|[?&]inline&.*\b(shared)?worker\b/;

/** Takes the module with which Vite starts an inline worker. `archive` gives the code for that archive's URL. */
export function tellInlineWorker(code: string, id: string, archive: () => string): string | undefined {
  if (!code.includes(ARCHIVE_OF_INLINE_WORKER)) return undefined;
  if (/\bimport\(\\?["'`]\.\//.test(code)) {
    const advice = 'Take "&inline" off, or turn code splitting off in the output options of "worker".';
    throw new VfsError(
      'EINVAL',
      `The inline worker "${id}" is split into files, which it cannot load. ${advice}`,
    );
  }
  const definition = `"${ARCHIVE_OF_INLINE_WORKER}=" + JSON.stringify(${archive()}) + ";"`;
  return code.replace('const jsContent = ', (start) => `${start}${definition} + `);
}

/** Vite keeps a worker's bundle until a file that it watches changes, and takes no change in a folder for one of the folder. */
export async function forgetWorkers(
  context: Rollup.PluginContext,
  inputs: string[],
  { plugins }: ResolvedConfig,
): Promise<void> {
  const hook = plugins.find(({ name }) => name === 'vite:worker')?.watchChange;
  if (typeof hook !== 'function') return;
  for (const input of inputs) await hook.call(context, normalizePath(input), { event: 'update' });
}
