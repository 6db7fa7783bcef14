// What a plugin is written against.
import { type PluginList, listOf } from '../lib/plugins/plugin-list.js';
import { PluginSet } from '../lib/plugins/plugin-set.js';
import type { Plugin } from '../lib/plugins/plugin.js';
import { withAllBuiltIns } from './all-built-ins.js';

export { toText } from '../lib/bytes/text.js';
export type {
  ArchiveContext,
  ArchiveEntry,
  ArchiveFile,
  ArchiveFormat,
  ArchiveLink,
  ArchiveTable,
  EntryDetails,
  PackItem,
  WriteJob,
  WriteSummary,
  WriterFeature,
} from '../lib/plugins/archive-format.js';
export type { Filter, FilterContext, FilterSpec, FilterType } from '../lib/plugins/filter.js';
export type {
  BatchImporter,
  ImportFile,
  ImportInput,
  ImportStep,
  Importer,
} from '../lib/plugins/importer.js';
export type { OptionDescription, OptionValue, OptionValues } from '../lib/plugins/options.js';
export type {
  CommonOptions,
  Plugin,
  SourceContext,
  SourceType,
  StorageInput,
} from '../lib/plugins/plugin.js';
export type { ZipData, ZipMethod } from '../lib/plugins/zip-method.js';
export type { StackedSource, Stacking, Standing } from '../lib/stacking.js';
export { versionOf } from '../lib/version-of.js';
export type { PluginList };

/** Describes the filters, source types, formats and importers that a call with these plugins knows, for help and forms. */
export function listPlugins(plugins: readonly Plugin[] = []): PluginList {
  return listOf(new PluginSet(withAllBuiltIns({ plugins }).plugins));
}
