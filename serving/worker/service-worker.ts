// The entry `jade-vfs/service-worker`.
import { checkOptions } from '../../lib/check-options.js';
import { relay } from './relay.js';
import { DEFAULT_PREFIX } from './worker-protocol.js';

/**
 * Call it at the top of a Service Worker script. Requests below `prefix`, which is relative to the worker's scope, go
 * to the page that serves them, or to the network if none does. Other requests are left to other listeners.
 */
export function relayRequests(options: { prefix?: string } = {}): void {
  checkOptions(options, 'relayRequests');
  relay(options.prefix ?? DEFAULT_PREFIX);
}
