// The sources besides archives, and the calls for files that are shared.

export { withLock, writeAtOnce } from '../lib/services/shared-files.js';
export { FilteredSource } from '../sources/filtered/filtered-source.js';
export { type HardDiskOptions, HardDiskSource } from '#hard-disk';
export { MemorySource } from '../sources/memory/memory-source.js';
export type {
  ManifestFields,
  ModInfo,
  ModManifest,
  ModProfile,
  ModReason,
} from '../sources/mods/mod-types.js';
export type { DevServerOptions } from '../sources/dev-server/dev-server-source.js';
export type { IndexedDbOptions } from '../sources/indexed-db/indexed-db-source.js';
export { openDevServer, openIndexedDb } from '../sources/web-sources.js';
