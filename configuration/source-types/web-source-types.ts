import { VfsError } from '../../lib/errors.js';
import type { SourceType } from '../../lib/plugins/plugin.js';
import { openDevServer, openIndexedDb } from '../../sources/web-sources.js';
import type { BuiltInContext } from '../source-opener.js';

/** The built-in source types for pages. */
export const webSourceTypes: readonly SourceType[] = [
  {
    id: 'IndexedDB',
    label: 'Browser storage',
    options: [
      { name: 'database', label: 'Database', type: 'string', required: true },
      { name: 'writable', label: 'Takes writes', type: 'boolean', default: true },
      {
        name: 'ifRefused',
        label: 'If storage is refused',
        type: 'string',
        choices: ['fail', 'reject', 'memory'],
      },
    ],
    create: ({ database, ...options }, { name, onWarning }) =>
      openIndexedDb(String(database), { ...options, name, onWarning }),
  },
  {
    id: 'DevServer',
    label: 'Development server',
    options: [{ name: 'path', label: 'URL', type: 'string', required: true }],
    create({ path }, context: BuiltInContext) {
      if (context.publicKey === undefined) return openDevServer(context.resolvePath(String(path)), context);
      throw new VfsError(
        'ERR_VFS_SIGNATURE',
        'A development server signs nothing. Leave out "publicKey" while it is used.',
      );
    },
  },
];
