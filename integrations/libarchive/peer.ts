// The package is CommonJS. Bundlers find its names for a static import, but not all do for import().
export { libarchiveWasm } from 'libarchive-wasm';
