// The script `jade-vfs-worker.js`, which a page copies beside its index.html.
import { relayRequests } from './service-worker.js';

declare const self: { skipWaiting(): Promise<void> };

relayRequests();
// It keeps no state, so a new version can take over from an old one at once.
void self.skipWaiting();
