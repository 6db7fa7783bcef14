import { type FileSource, VfsError, normalizePath, printable, toText, versionOf } from '../../../index.js';
import { checkOptions } from '../../../lib/check-options.js';
import { GameModules, type Imports } from './game-modules.js';
import type { ModuleHost } from './module-host.js';
import { ModuleText, isInSource } from './module-text.js';
import { findSyntaxFault } from './syntax-fault.js';

/** For `importModule`. */
export interface ImportOptions {
  /** Objects of the game, by names such as `game:api`. Each key of one is a named export, and the whole is the default. */
  imports?: Imports;
}

/** A module's text can reach only globals, so its `import()` calls find their way back through this list. */
const IMPORTERS = 'jade-vfs.importers';

/** A file as it is now, with the stored paths that its specifiers lead to. */
interface Read {
  holder: FileSource;
  version: ReturnType<typeof versionOf>;
  module: ModuleText;
  targets: Map<string, string>;
}

/** A module that the platform has been given. */
interface Defined extends Read {
  /** Until it is defined, an importer in a cycle takes `alias`. */
  url?: string;
  alias?: string;
  /** By specifier. */
  imported: Map<string, Defined>;
}

/** As a URL, a specifier may have escapes and a query. */
function pathFor(specifier: string, importer: string): string {
  const path = specifier.replace(/[?#].*/s, '').replace(/(%[\da-f]{2})+/gi, decodeURIComponent);
  if (path.startsWith('/')) return path;
  // The folder ends at the last slash, or else at the colon of a defined path.
  const folder = /^.*\/|^[^:]*:/s.exec(importer)?.[0] ?? '/';
  return normalizePath(folder + path);
}

const urlOf = (path: string): string =>
  `jade-vfs:/${path.replace(/^\//, '').split('/').map(encodeURIComponent).join('/')}`;

/** The modules of one source. The platform links and runs them, so they behave as any others do. */
class ModuleGraph {
  /** The latest of each, by stored path. */
  readonly #defined = new Map<string, Defined>();
  readonly #number: number;

  constructor(
    private readonly host: ModuleHost,
    private readonly source: FileSource,
    readonly game: GameModules,
  ) {
    const importer =
      (from: string) =>
      async (ownImport: (name: string, options: unknown) => unknown, name: unknown, options?: unknown) =>
        isInSource(String(name))
          ? this.import(this.#resolve(String(name), from))
          : ownImport(game.urlOf(String(name)) ?? String(name), options);
    const importers = ((globalThis as Record<symbol, unknown[]>)[Symbol.for(IMPORTERS)] ??= []);
    this.#number = importers.push(importer) - 1;
  }

  async import(path: string): Promise<unknown> {
    const entry = this.#storedPath(path);
    const files = new Map<string, Read>();
    const started = new Set<string>();
    const visit = async (next: string): Promise<void> => {
      if (started.has(next)) return;
      started.add(next);
      const file = await this.#read(next);
      files.set(next, file);
      await Promise.all([...file.targets.values()].map(visit));
    };
    await visit(entry);
    // All that follows is one step, so two imports at once still share their modules.
    this.#forgetOutdated(files);
    return this.host.import(this.#define(entry, files).url!).catch(async (error) => {
      // It may also be of a wrong link, or the module's own.
      for (const [file, { holder, module }] of error?.name === 'SyntaxError' ? files : []) {
        const fault = await findSyntaxFault({ path: file, source: holder.name }, module.code);
        if (fault) throw fault;
      }
      throw error;
    });
  }

  /** One spelling for each file. For anything else, opening it throws the source's own error. */
  #storedPath(path: string): string {
    const entry = this.source.stat(path);
    if (entry?.type !== 'file') void this.source.open(path).close();
    return entry?.path ?? path;
  }

  #resolve(specifier: string, importer: string): string {
    try {
      return this.#storedPath(pathFor(specifier, importer));
    } catch (cause) {
      const { code = 'EINVAL', message, path, source } = cause as VfsError;
      const action = printable(`Cannot import "${specifier}" from "${importer}".`);
      throw new VfsError(code, `${action} ${message}`, { path, source, cause });
    }
  }

  async #read(path: string): Promise<Read> {
    const { source } = this;
    const old = this.#defined.get(path);
    const [holder, version] = [source.stat(path)?.source ?? source, versionOf(source, path)];
    const module =
      old && old.holder === holder && version !== undefined && old.version === version
        ? old.module
        : await ModuleText.parse(
            this.host,
            { path, source: holder.name },
            toText(await source.readFile(path)),
          );
    const targets = new Map(
      module.specifiers.map((specifier) => [specifier, this.#resolve(specifier, path)]),
    );
    return { holder, version, module, targets };
  }

  /** Forgets the modules whose text has changed, and then whatever imports one that is not the latest. */
  #forgetOutdated(files: Map<string, Read>): void {
    const importers = new Map<string, string[]>([...files.keys()].map((path) => [path, []]));
    const outdated = new Set<string>();
    for (const [path, { module, targets }] of files) {
      const old = this.#defined.get(path);
      if (old?.module.text !== module.text) outdated.add(path);
      for (const [specifier, target] of targets) {
        importers.get(target)!.push(path);
        if (old?.imported.get(specifier) !== this.#defined.get(target)) outdated.add(path);
      }
    }
    for (const path of outdated) {
      this.#defined.delete(path);
      importers.get(path)!.forEach((importer) => outdated.add(importer));
    }
  }

  /** What a module imports is defined first, so that its text can name their URLs. */
  #define(path: string, files: Map<string, Read>): Defined {
    const known = this.#defined.get(path);
    if (known) return known;
    const defined: Defined = { ...files.get(path)!, imported: new Map() };
    const { module, targets, imported } = defined;
    this.#defined.set(path, defined);
    for (const [specifier, target] of targets) imported.set(specifier, this.#define(target, files));
    const text = module.rewritten({
      url: urlOf(path),
      importer: `globalThis[Symbol.for('${IMPORTERS}')][${this.#number}](${JSON.stringify(path)})`,
      mappedUrlOf: (name) => this.game.urlOf(name),
      targetOf: (specifier) => {
        const [target, path] = [imported.get(specifier)!, targets.get(specifier)!];
        return { path, url: target.url ?? (target.alias ??= this.host.createAlias(urlOf(path))) };
      },
    });
    defined.url = this.host.define(text, urlOf(path), defined.alias);
    return defined;
  }
}

/** One for each set of `imports`. */
const graphs = /* @__PURE__ */ new WeakMap<FileSource, ModuleGraph[]>();

/** `importModule`, on one platform. */
export async function importWith(
  host: ModuleHost,
  source: FileSource,
  path: string,
  options: ImportOptions = {},
): Promise<unknown> {
  checkOptions(options, 'importModule');
  if (typeof source?.stat !== 'function')
    throw new VfsError(
      'EINVAL',
      'importModule() takes a FileSource and a path. If the source is a promise, await it.',
    );
  const game = new GameModules(host, options.imports ?? {});
  const known = graphs.get(source) ?? graphs.set(source, []).get(source)!;
  if (!known.some((graph) => graph.game.equals(game))) known.push(new ModuleGraph(host, source, game));
  return known.find((graph) => graph.game.equals(game))!.import(path);
}
