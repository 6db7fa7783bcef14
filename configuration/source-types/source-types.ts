import type { SourceType } from '../../lib/plugins/plugin.js';
import { MemorySource } from '../../sources/memory/memory-source.js';

/** The built-in source types for folders, archives, mods and memory. */
export const sourceTypes: readonly SourceType[] = [
  {
    id: 'HardDisk',
    label: 'Folder',
    options: [
      { name: 'path', label: 'Folder', type: 'string', required: true },
      { name: 'writable', label: 'Takes writes', type: 'boolean', default: false },
      { name: 'snapshot', label: 'Keep names in memory', type: 'boolean', default: false },
    ],
    create: async (options, context) =>
      (await import('./disk-factories.js')).createHardDisk(options, context),
  },
  {
    id: 'Storage',
    label: 'Archive',
    options: [
      { name: 'path', label: 'File or URL', type: 'string', required: true },
      { name: 'nameEncoding', label: 'Code page of names', type: 'string' },
      { name: 'publicKey', label: 'Keys that sign it, separated by ;', type: 'string' },
    ],
    async create({ path, publicKey, ...options }, context) {
      const location = context.resolvePath(String(path));
      const { keysFor } = await import('./public-keys.js');
      return context.openStorage(location, { ...options, publicKey: keysFor(publicKey, context) });
    },
  },
  {
    id: 'Mods',
    label: 'Folder of mods',
    options: [
      { name: 'path', label: 'Folders, separated by ;', type: 'string' },
      { name: 'database', label: 'Database, in a page', type: 'string' },
      { name: 'provides', label: 'What the game supplies, as in base=2.1', type: 'string' },
      { name: 'pattern', label: 'Glob that picks the mods', type: 'string' },
      { name: 'strict', label: 'A broken mod is an error', type: 'boolean', default: false },
      { name: 'unwrap', label: 'Skip an extra top folder', type: 'boolean', default: false },
      { name: 'manifest', label: 'Manifest in each mod', type: 'string' },
      { name: 'nameEncoding', label: 'Code page of names', type: 'string' },
      { name: 'publicKey', label: 'Keys that sign the mods, separated by ;', type: 'string' },
      { name: 'loadOrder', label: 'Load-order file', type: 'string' },
      { name: 'snapshot', label: 'Keep names in memory', type: 'boolean', default: true },
    ],
    create: async (options, context) => (await import('./mods-factory.js')).createMods(options, context),
  },
  {
    id: 'Memory',
    label: 'Memory',
    options: [{ name: 'writable', label: 'Takes writes', type: 'boolean', default: true }],
    create: (options, { name }) => new MemorySource({}, { ...options, name }),
  },
];
