import { webSourceTypes } from '../../configuration/source-types/web-source-types.js';
import type { Plugin, SourceType } from '../../lib/plugins/plugin.js';
import { MemorySource } from '../../sources/memory/memory-source.js';

const isIndexedDb = ({ id }: SourceType): boolean => id === 'IndexedDB';

/**
 * The plugins with which a tool reads a configuration. A web game's names a browser's storage, which holds nothing
 * that ships, so outside a browser it is an empty layer. A plugin's own type of that name stays.
 */
export function withEmptyBrowserStorage(plugins: readonly Plugin[] = []): readonly Plugin[] {
  const builtIn = webSourceTypes.find(isIndexedDb)!;
  const type = plugins.flatMap((plugin) => plugin?.sources ?? []).find(isIndexedDb) ?? builtIn;
  if ('indexedDB' in globalThis || type !== builtIn) return plugins;
  const create: SourceType['create'] = (_, { name }) => new MemorySource({}, { name, writable: true });
  return [{ sources: [{ ...builtIn, create }] }, ...plugins];
}
