// All that deflating needs, as one download.
export { deflateRaw } from 'pako/browser/deflate';
export { mayShrink } from '../compressibility.js';
