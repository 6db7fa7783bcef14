import { existsSync, readFileSync } from 'node:fs';
import { basename, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { type ResolvedConfig, loadEnv } from 'vite';
import { type PackResult, VfsError, printable } from '../../index.js';
import { declarationPath, writeDeclaration } from './declaration.js';
import { type Game, type GameOptions, isShipped, openGame } from './game.js';
import { DEFAULT_SECRET, Keys } from './build-keys.js';
import { type JadeVfsOptions, packingOf } from './vite-options.js';
import type { CacheSettings } from './page/cache.js';
import { publishedHeads } from './published-site.js';
import { type Release, packRelease } from './release.js';

/** Besides twice the game, which lets an old version stay while the new one comes: room for archives at URLs. */
const SPARE_CACHE_BYTES = 256 * 2 ** 20;

function holds(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

function summaryOf(results: readonly PackResult[]): string {
  const sum = (count: (result: PackResult) => number): number =>
    results.reduce((total, result) => total + count(result), 0);
  const [files, parts] = [sum((result) => result.files), sum((result) => result.parts!.length)];
  const megabytes = (sum((result) => result.storedSize) / 1e6).toFixed(1);
  return `Files: ${files}, packed to ${megabytes} MB. Parts: ${parts}.`;
}

/** What a build gives the bundler. */
export interface Built {
  release: Release;
  cache: CacheSettings;
  /** The files and folders that it was made from. */
  inputs: string[];
}

/** The plugin's arguments, as they apply under one configuration of Vite. */
export class ViteProject {
  /** What the plugin was given, made absolute. */
  readonly path: string;
  readonly keys: Keys;
  readonly #options: JadeVfsOptions;
  readonly #config: ResolvedConfig;

  constructor(from: string, options: JadeVfsOptions, config: ResolvedConfig) {
    this.path = resolve(config.root, from);
    this.keys = new Keys(loadEnv(config.mode, config.envDir, ''), options.secrets);
    this.#options = options;
    this.#config = config;
  }

  /** Takes a warning or an error. */
  readonly warn = (problem: unknown): void => {
    this.#config.logger.warn(`[jade-vfs] ${printable((problem as Error).message)}`);
  };

  /** With `follow`, a project file and its inputs are watched. */
  async open(follow: boolean): Promise<Game> {
    const { exclude, allow, layers, imports, plugins, variables, limits } = this.#options;
    const { secrets } = this.keys;
    const opening = {
      exclude,
      allow,
      layers,
      imports,
      plugins,
      variables,
      limits,
      secrets,
      secret: secrets[DEFAULT_SECRET],
    };
    const game = await openGame(this.path, { ...opening, follow, onWarning: this.warn });
    try {
      for (const { location } of game.layers.filter(isShipped)) if (location) this.#checkPlace(location);
      return game;
    } catch (error) {
      await game.vfs.close();
      throw error;
    }
  }

  /** Writes the declaration of asset paths. With `follow`, again whenever they change. */
  declare({ vfs }: Game, follow: boolean): void {
    const { types } = this.#options;
    if (types === false) return;
    const file = declarationPath(this.#config.root, types);
    let isDue = false;
    const write = (): void => {
      isDue = false;
      try {
        writeDeclaration(file, vfs);
      } catch (error) {
        this.warn({ message: `The asset paths were not declared: ${(error as Error).message}` });
      }
    };
    write();
    if (!follow) return;
    const onChange = ({ type }: { type: string }): void => {
      // Events come in batches, and one listing serves a whole batch.
      if (type !== 'change' && !isDue) queueMicrotask(write);
      isDue ||= type !== 'change';
    };
    vfs.watch('', onChange, { onError: () => {} });
  }

  /** What opens the same game in a test's process. */
  settingsForNode({ layers }: Game): GameOptions {
    const { exclude, allow, layers: chosen, imports, variables, limits } = this.#options;
    const { secrets } = this.keys;
    const declared = layers.flatMap((layer) =>
      layer.declared ? [layer.declared, ...layer.declared.filters] : [],
    );
    const names = declared
      .map(({ secret }) => secret)
      .filter((name) => name !== undefined && name in secrets);
    return {
      exclude,
      allow,
      layers: chosen,
      imports,
      variables,
      limits,
      secrets: this.keys.pick(names),
      secret: secrets[DEFAULT_SECRET],
    };
  }

  /** Packs the game, and closes it. */
  async build(): Promise<Built> {
    const { plugins, limits, previous, encrypt = false, sign = false } = this.#options;
    const game = await this.open(false);
    try {
      this.declare(game, false);
      const { publicDir, build } = this.#config;
      if (publicDir && build.copyPublicDir) await this.keys.guard.checkPublicFolder(publicDir);
      const release = await packRelease(game, {
        cache: join(this.#config.cacheDir, 'jade-vfs'),
        keys: this.keys,
        encrypt,
        sign,
        published: previous ? await publishedHeads(previous, this.#config.root, this.warn) : undefined,
        packing: { ...packingOf(this.#options), plugins, limits, onWarning: this.warn },
      });
      this.#config.logger.info(`[jade-vfs] ${summaryOf(release.results)}`);
      const size = [...release.files.values()].reduce((total, bytes) => total + bytes.length, 0);
      const cache = {
        database: `jade-vfs-cache:${this.#gameName()}`,
        maxBytes: 2 * size + SPARE_CACHE_BYTES,
      };
      const locations = game.layers.filter(isShipped).flatMap(({ location }) => location ?? []);
      return { release, cache, inputs: [this.path, ...locations] };
    } finally {
      await game.vfs.close();
    }
  }

  /** Games on a portal share one origin, and a game's URL there changes with each upload. */
  #gameName(): string {
    const manifest = join(this.#config.root, 'package.json');
    const text = existsSync(manifest) ? readFileSync(manifest, 'utf8').trim() : '{}';
    return JSON.parse(text).name ?? basename(this.#config.root);
  }

  #checkPlace(location: string): void {
    const { root, publicDir, build } = this.#config;
    const shown = `"${relative(root, location) || '.'}"`;
    if (holds(location, root) || holds(location, resolve(root, build.outDir))) {
      const advice = 'Give the assets a folder of their own, such as "assets".';
      throw new VfsError(
        'EINVAL',
        `${shown} holds the project's own code or its build, which would be published. ${advice}`,
      );
    }
    if (publicDir && build.copyPublicDir && holds(publicDir, location))
      this.warn({
        message: `${shown} is in Vite's public folder, so a build ships it loose as well. Move it out.`,
      });
  }
}
