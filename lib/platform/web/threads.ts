import type { Threads } from '../thread-contracts.js';

/** A page's worker needs a script of its own on the server, which a library cannot put there. */
export const threads: Threads = { cores: () => 1, start: () => undefined };
