// The entry `jade-vfs/saves`.
export type { Backup } from './backups.js';
export { askForPersistence } from './persistence.js';
export { type LoadedSlot, type Saves, type SavesOptions, openSaves } from './saves.js';
export type { Slot } from './slot-folder.js';
export type { SlotFiles } from './slot-files.js';
