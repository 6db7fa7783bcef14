export { HttpCache, type HttpCacheOptions } from './http/http-cache.js';
export type { HttpOptions } from './http/http-options.js';
