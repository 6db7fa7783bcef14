// The built-in filters, and the base for one of your own.

export { AesFilter } from '../filters/aes/aes-filter.js';
export { type BlockContext, BlockFilter } from '../filters/block/block-filter.js';
export type { FilterCapabilities } from '../filters/block/capabilities.js';
export { DeflateFilter } from '../filters/deflate/deflate-filter.js';
export { type Secret, generateKey } from '../lib/secret.js';
