// The entry `jade-vfs`. The files of api/ bind the built-in plugins into its calls, and load the code of each on first
// use, so that a game that only reads an archive pays for nothing else.
export * from './api/reading.js';
export * from './api/sources.js';
export * from './api/opening.js';
export * from './api/filters.js';
export * from './api/plugins.js';
export * from './api/packing.js';
export * from './api/updating.js';
export * from './api/serving.js';
