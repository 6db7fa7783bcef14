import { VfsError, codeOf, messageOf, quote } from '../errors.js';
import { suggestNames } from '../paths/nearest-name.js';
import { fold } from '../paths/fold.js';
import type { Keys } from '../secret.js';
import type { ArchiveFormat } from './archive-format.js';
import type { Filter, FilterSpec, FilterType } from './filter.js';
import type { BatchImporter, Importer } from './importer.js';
import { resolveOptions } from './options.js';
import type { Plugin, SourceType } from './plugin.js';
import type { ZipMethod } from './zip-method.js';

/** Each id once, the earliest plugin's winning. */
function collect<Part extends { id: string }>(
  plugins: readonly Plugin[],
  kind: keyof Plugin,
  ...methods: string[]
): Part[] {
  const byId = new Map<string, Part>();
  for (const part of plugins.flatMap((plugin) => (plugin[kind] ?? []) as unknown as Part[])) {
    if (
      typeof part?.id !== 'string' ||
      !part.id ||
      !methods.some((method) => typeof (part as Record<string, unknown>)[method] === 'function')
    ) {
      throw new VfsError(
        'EINVAL',
        `Each of a plugin's ${kind} needs an id and a ${methods.join('() or ')}() method.`,
      );
    }
    if (!byId.has(fold(part.id))) byId.set(fold(part.id), part);
  }
  return [...byId.values()];
}

function find<Part extends { id: string }>(parts: readonly Part[], kind: string, id: string): Part {
  const part = parts.find((candidate) => fold(candidate.id) === fold(String(id)));
  if (part) return part;
  const known = suggestNames(
    String(id),
    parts.map((candidate) => candidate.id),
  );
  throw new VfsError(
    'ERR_VFS_UNSUPPORTED',
    `The ${kind} ${quote(String(id))} is not known. ${known} Others need their plugin.`,
  );
}

/** All the plugins of one call, by id. */
export class PluginSet {
  readonly filters: readonly FilterType[];
  readonly sources: readonly SourceType[];
  /** In the order in which they are probed. */
  readonly formats: readonly ArchiveFormat[];
  readonly importers: readonly (Importer | BatchImporter)[];
  readonly zipMethods: readonly ZipMethod[];

  /** Earlier plugins win, so the built-ins come last. */
  constructor(plugins: readonly Plugin[] = []) {
    if (
      !plugins.every(
        (plugin) =>
          plugin?.filters || plugin?.sources || plugin?.formats || plugin?.importers || plugin?.zipMethods,
      )
    ) {
      throw new VfsError(
        'EINVAL',
        'A plugin is an object with "filters", "sources", "formats", "importers" or "zipMethods".',
      );
    }
    this.filters = collect(plugins, 'filters', 'create');
    this.sources = collect(plugins, 'sources', 'create');
    this.formats = collect(plugins, 'formats', 'probe');
    this.importers = collect(plugins, 'importers', 'convert', 'plan');
    this.zipMethods = plugins.flatMap((plugin) => plugin.zipMethods ?? []);
  }

  filter(id: string): FilterType {
    return find(this.filters, 'filter', id);
  }

  source(id: string): SourceType {
    return find(this.sources, 'source type', id);
  }

  format(id: string): ArchiveFormat {
    return find(this.formats, 'archive format', id);
  }

  importer(id: string): Importer | BatchImporter {
    return find(this.importers, 'importer', id);
  }

  /** The spec in its one canonical form: the proper id, and every option checked, in order, with defaults. */
  resolveFilter({ type, ...options }: FilterSpec): FilterSpec {
    const { id, options: described = [] } = this.filter(type);
    return { type: id, ...resolveOptions(described, options, `the filter ${quote(id)}`) };
  }

  async createFilter(spec: FilterSpec, keys: Keys | undefined): Promise<Filter> {
    const { type, ...options } = this.resolveFilter(spec);
    const subject = `The filter ${quote(type)}`;
    let filter: Partial<Filter> | undefined;
    try {
      filter = await this.filter(type).create(options as Parameters<FilterType['create']>[0], {
        async key() {
          if (keys) return keys.deriveForFilter(type);
          throw new VfsError('ERR_VFS_SECRET', `${subject} needs a secret: a password or a key.`);
        },
      });
    } catch (cause) {
      if (cause instanceof VfsError) throw cause;
      throw new VfsError(codeOf(cause) ?? 'EINVAL', `${subject} fails in create(): ${messageOf(cause)}`, {
        cause,
      });
    }
    if (filter?.applyForRead && filter.applyForWrite) return filter as Filter;
    throw new VfsError(
      'EINVAL',
      `${subject} needs a create() that returns a filter, as in () => new MyFilter().`,
    );
  }
}
