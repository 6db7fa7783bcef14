import type { SourceType } from '../../lib/plugins/plugin.js';
import { openDevServer, openIndexedDb } from '../../sources/web-sources.js';

/** The built-in source types for pages. */
export const webSourceTypes: readonly SourceType[] = [
  {
    id: 'IndexedDB',
    label: 'Browser storage',
    options: [
      { name: 'database', label: 'Database', type: 'string', required: true },
      { name: 'writable', label: 'Takes writes', type: 'boolean', default: true },
    ],
    create: ({ database, ...options }, { name }) => openIndexedDb(String(database), { ...options, name }),
  },
  {
    id: 'DevServer',
    label: 'Development server',
    options: [{ name: 'path', label: 'URL', type: 'string', required: true }],
    create: ({ path }, context) => openDevServer(context.resolvePath(String(path)), context),
  },
];
