// Works with vite-plugin-pwa. A page has one Service Worker, so what the package needs of one is added to that plugin's.
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { posix, resolve } from 'node:path';
import type { HtmlTagDescriptor, ResolvedConfig } from 'vite';
import type { Warning } from '../../index.js';
import { packageFile } from '../../serving/local/package-file.js';
import { WORKER_LINK } from '../../serving/worker/worker-protocol.js';
import { urlInPage } from './bundling.js';
import type { ReleaseFile } from './page/release-file.js';

/** What is used of that plugin's `api`. */
interface PwaApi {
  disabled: boolean;
  registerSWData(): { inlinePath: string } | undefined;
}

/** The worker's name in the build, if there is one. Ask before modules are loaded, after which the plugin may not tell. */
export function findPwaWorker({ plugins }: ResolvedConfig): string | undefined {
  const api: PwaApi | undefined = plugins.find(({ name }) => name === 'vite-plugin-pwa')?.api;
  if (!api || api.disabled) return undefined;
  return posix.basename(api.registerSWData()?.inlinePath ?? 'sw.js');
}

/** Tells `serveThroughWorker` of the worker. That must be on the page's origin, wherever `base` points. */
export function workerLink(worker: string, page: string, config: ResolvedConfig): HtmlTagDescriptor {
  const href = urlInPage(worker, page, URL.canParse(config.base) ? { ...config, base: './' } : config);
  return { tag: 'link', attrs: { rel: WORKER_LINK, href }, injectTo: 'head' };
}

export async function extendPwaWorker(
  worker: string,
  release: ReleaseFile,
  config: ResolvedConfig,
  warn: (warning: Warning) => void,
): Promise<void> {
  const path = resolve(config.root, config.build.outDir, worker);
  if (!existsSync(path)) {
    const advice = 'Leave its "outDir" alone, and with "injectRegister: false" its "filename" too.';
    return warn({
      message: `vite-plugin-pwa wrote no "${worker}", so after a deploy the game may not start offline. ${advice}`,
    });
  }
  const [own, addition] = await Promise.all(
    [path, packageFile('dist/pwa-addition.js')].map((file) => readFile(file, 'utf8')),
  );
  // The worker that `selfDestroying` gives must get in at once.
  if (own.includes('self.registration.unregister()') && !own.includes('precache')) return;
  const [mapComment = ''] = /^\/\/# sourceMappingURL=.*\s*$(?![^])/m.exec(own) ?? [];
  const call = `;((JADE_VFS_RELEASE) => {${addition}})(${JSON.stringify(release)});`;
  await writeFile(path, `${own.slice(0, own.length - mapComment.length)}\n${call}\n${mapComment}`);
}
