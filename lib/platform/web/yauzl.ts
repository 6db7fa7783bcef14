// yauzl is written for Node. The build replaces this module with a bundle of it that brings what it needs.
export { asBuffer, yauzl } from '../node/yauzl.js';
