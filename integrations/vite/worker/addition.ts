// What a build adds to the end of the Service Worker that vite-plugin-pwa writes.
import { relayByDefault } from '../../../serving/worker/relay.js';
import type { ReleaseFile } from '../page/release-file.js';
import { gateInstall } from './install-gate.js';

/** The build puts this script in a function that has it as its argument. */
declare const JADE_VFS_RELEASE: ReleaseFile;
declare const self: EventTarget & { skipWaiting(): Promise<void> };

gateInstall(JADE_VFS_RELEASE);
relayByDefault();
// A worker that the game wrote itself, for `injectManifest`, may lack this.
self.addEventListener('message', (event) => {
  if ((event as MessageEvent).data?.type === 'SKIP_WAITING') void self.skipWaiting();
});
