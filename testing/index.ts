// The entry `jade-vfs/testing`: conformance checks for plugin authors, for use in any test framework or none.
export { checkFilter } from './check-filter.js';
export { type CheckSourceOptions, checkSource } from './check-source.js';
