import type { openHttpStream } from './http-stream.js';

/** `#open-url` on Node, where the code for HTTP is loaded on first use. */
export const openUrl: typeof openHttpStream = async (url, options) =>
  (await import('./http-stream.js')).openHttpStream(url, options);
