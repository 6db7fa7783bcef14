import type { DeclaredFilter, DeclaredPath, DeclaredSource } from './grammar/declarations.js';
import type { NamedValues } from './grammar/named-values.js';
import { checkAt, describePosition, mistake } from './grammar/position.js';
import { aesType } from '../filters/aes/aes-type.js';
import { VfsError, codeOf, explain, messageOf, quote } from '../lib/errors.js';
import type { FileSource } from '../lib/file-source.js';
import { giveName, isFileSource } from '../lib/services/source-facts.js';
import { displayUrl, isRemote } from '../lib/paths/location.js';
import type { Filter } from '../lib/plugins/filter.js';
import type { SourceContext } from '../lib/plugins/plugin.js';
import type { PluginSet } from '../lib/plugins/plugin-set.js';
import { Keys, LOOSE_FILES, type Secret, parseSecret } from '../lib/secret.js';
import { FilteredSource } from '../sources/filtered/filtered-source.js';
import { headersFor } from '../io/http/http-options.js';
import type { HttpOptions } from '../sources/storage/url-cache.js';
import { type OpenStorageOptions, openStorage } from '../sources/storage/open-storage.js';
import { globAdvice, isHiddenAbsence } from './absence.js';
import type { Origin } from './origin.js';
import { nearestPath } from './written-path.js';

/** What the built-in source types may use besides. */
export interface BuiltInContext extends SourceContext, HttpOptions {
  /** The source is marked `Optional`. */
  optional?: boolean;
  /** The caller's. */
  publicKey?: OpenStorageOptions['publicKey'];
  /** Its `CheckBase`. */
  checkBase?: boolean;
}

/** The codes with which a factory says that its attributes name the wrong thing. */
const MISTAKES = ['ENOENT', 'ENOTDIR', 'EISDIR', 'EINVAL'];

/** Gives a source the names that its `DefinedPath` elements declare. */
export function definePaths(source: FileSource, paths: readonly DeclaredPath[]): void {
  for (const { at, name, folder } of paths) checkAt(at, () => source.definePath(name, folder));
}

/** Lets a caller ask its user for the right one of several secrets. */
function naming<T>(secretName: string | undefined, opening: Promise<T>): Promise<T> {
  return opening.catch((error) => {
    throw codeOf(error) === 'ERR_VFS_SECRET' ? Object.assign(error, { secretName }) : error;
  });
}

/** Opens the sources of one configuration. Every failure gains the file and line of its element. */
export class SourceOpener {
  /** Shared, so that a password is stretched once however many filters use it. */
  private readonly keys = new Map<Secret, Keys>();
  private readonly options: OpenStorageOptions;

  constructor(
    private readonly origin: Origin,
    private readonly plugins: PluginSet,
    private readonly values: NamedValues,
    options: OpenStorageOptions,
  ) {
    this.options = { ...options, headersOrigin: origin.host };
  }

  /** `undefined` for an optional source that is not there. */
  async open(declared: DeclaredSource, below: SourceContext['below']): Promise<FileSource | undefined> {
    const source = await naming(declared.secret, this.create(declared, below));
    if (!source) return undefined;
    try {
      // A factory need not pass the name on.
      if (declared.name) giveName(source, declared.name);
      definePaths(source, declared.paths);
      const filters: Filter[] = [];
      for (const filter of declared.filters)
        filters.push(await naming(filter.secret, this.createFilter(filter, source.name)));
      if (filters.length === 0) return source;
      const filtered = new FilteredSource(source, filters, { limits: this.options.limits });
      await filtered.prepareFilters();
      return filtered;
    } catch (error) {
      await source.close();
      throw error;
    }
  }

  private async create(
    declared: DeclaredSource,
    below: SourceContext['below'],
  ): Promise<FileSource | undefined> {
    const paths: string[] = [];
    const lacksSecret = declared.secret !== undefined && this.values.secret(declared.secret) === undefined;
    try {
      const source = await declared.type.create(declared.options, this.contextFor(declared, below, paths));
      if (!isFileSource(source)) {
        const message = `The source type ${quote(declared.type.id)} needs a create() that returns a FileSource.`;
        throw new VfsError('EINVAL', message);
      }
      if (!lacksSecret) return source;
      await source.close();
    } catch (error) {
      if (declared.optional && this.excuse(error, declared, paths)) return undefined;
      if (!lacksSecret || codeOf(error) !== 'ERR_VFS_SECRET') throw this.blame(error, declared, paths);
    }
    // Only now, because those who do not have an optional source do not have its secret either.
    throw this.blame(this.values.missingSecret(declared.secret!), declared, paths);
  }

  /** Whether the failure means that the source is not there. Where that is in doubt, it warns. */
  private excuse(error: unknown, { at, name }: DeclaredSource, paths: readonly string[]): boolean {
    const { onWarning = ({ message }) => console.warn(message) } = this.options;
    const refused = paths.find(
      (path) => isRemote(path) && isHiddenAbsence(error, path, headersFor(path, this.options)),
    );
    if (refused === undefined && codeOf(error) !== 'ENOENT') return false;
    const doubt =
      paths.map(globAdvice).find(Boolean) ??
      (refused &&
        `The server answered 403 for ${quote(displayUrl(refused))}, as some do for a missing file.`);
    if (doubt)
      onWarning({
        message: `${describePosition(at)}: the optional source is left out. ${doubt}`,
        source: name,
      });
    return true;
  }

  /** `paths` collects what the factory resolves. */
  private contextFor(
    declared: DeclaredSource,
    below: SourceContext['below'],
    paths: string[],
  ): BuiltInContext {
    const { name, optional, checkBase, type } = declared;
    const secret = this.values.secret(declared.secret);
    const { plugins, limits, signal, fetch, onProgress, onWarning } = this.options;
    const { headers, headersOrigin, concurrency, timeout, retries, cache, feed, publicKey } = this.options;
    return {
      ...{ plugins, limits, signal, fetch, onProgress, onWarning },
      ...{ headers, headersOrigin, concurrency, timeout, retries, cache, feed, publicKey },
      ...{ name, secret, optional, checkBase, below },
      resolvePath: (written) => {
        paths.push(this.origin.resolve(written));
        return paths.at(-1)!;
      },
      openStorage: (from, options) => openStorage(from, { ...this.options, name, secret, ...options }),
      key: async () => {
        if (secret !== undefined) return this.keysOf(secret).derive(`source:${type.id}`);
        const advice = 'Name one in its "Secret" attribute.';
        throw new VfsError('ERR_VFS_SECRET', `The source type ${quote(type.id)} needs a secret. ${advice}`);
      },
    };
  }

  private async createFilter({ at, spec, secret: name }: DeclaredFilter, source: string): Promise<Filter> {
    try {
      const secret = this.values.secret(name);
      if (secret === undefined && name !== undefined) throw this.values.missingSecret(name);
      // Its password gets the salt of each file, where other filters are handed one key.
      if (
        secret !== undefined &&
        parseSecret(secret).kind === 'password' &&
        this.plugins.filter(spec.type) === aesType
      )
        return new (await import('../filters/aes/aes-filter.js')).AesFilter(secret);
      return await this.plugins.createFilter(spec, secret === undefined ? undefined : this.keysOf(secret));
    } catch (error) {
      if (codeOf(error) === 'EINVAL') throw mistake(at, messageOf(error), error);
      throw explain(error, describePosition(at), { source }, this.options.signal);
    }
  }

  private keysOf(secret: Secret): Keys {
    if (!this.keys.has(secret)) this.keys.set(secret, new Keys(parseSecret(secret), LOOSE_FILES));
    return this.keys.get(secret)!;
  }

  private blame(error: unknown, { at, name }: DeclaredSource, paths: readonly string[]): unknown {
    const code = codeOf(error) ?? '';
    if (!MISTAKES.includes(code))
      return explain(error, describePosition(at), { source: name }, this.options.signal);
    if (code !== 'ENOENT') return mistake(at, messageOf(error), error);
    const nearest = paths
      .filter((path) => !isRemote(path))
      .map(nearestPath)
      .find(Boolean);
    const advice =
      paths.map(globAdvice).find(Boolean) ??
      (nearest ? `Did you mean ${quote(nearest)}?` : 'If it may be absent, add Optional="true".');
    return mistake(at, `${messageOf(error).replace(/\.?$/, '.')} ${advice}`, error);
  }
}
