import type { WriterFeature } from './archive-format.js';
import type { OptionDescription } from './options.js';
import type { PluginSet } from './plugin-set.js';

interface TypeDescription {
  id: string;
  label: string;
  options: readonly OptionDescription[];
}

/** What `listPlugins` gives: plain data, with none of the plugins' code. */
export interface PluginList {
  filters: TypeDescription[];
  sources: TypeDescription[];
  /** In the order in which they are probed. One that `pack` can write has `writer`. */
  formats: { id: string; label: string; writer?: { features: readonly WriterFeature[] } }[];
  importers: (TypeDescription & { endings: readonly string[] })[];
}

/** A plugin in JavaScript may have left its label out. */
function describeType({
  id,
  label = id,
  options = [],
}: Partial<TypeDescription> & { id: string }): TypeDescription {
  return { id, label, options };
}

/** A copy through JSON, so that a caller's changes never reach the plugins. */
export function listOf({ filters, sources, formats, importers }: PluginSet): PluginList {
  const list: PluginList = {
    filters: filters.map(describeType),
    sources: sources.map(describeType),
    formats: formats.map(({ id, label = id, writer }) => ({
      id,
      label,
      writer: writer && { features: writer.features },
    })),
    importers: importers.map((importer) => ({ ...describeType(importer), endings: importer.endings ?? [] })),
  };
  return JSON.parse(JSON.stringify(list));
}
