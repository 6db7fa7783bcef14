// The entry `jade-vfs/vite`.
import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import type { Plugin, ResolvedConfig, ViteDevServer } from 'vite';
import type { Vfs } from '../../index.js';
import { SERVED_AT, belowBase, serveGame } from './development.js';
import { type Game, isShipped } from './game.js';
import { type JadeVfsOptions, checkArguments } from './options.js';
import { secretsOfPage } from './page-configuration.js';
import type { OpenVfsOptions } from './page/open-options.js';
import { builtModule, nodeModule, servedModule, serverModule } from './virtual-module.js';
import { ViteProject } from './vite-project.js';

export type { JadeVfsOptions, OpenVfsOptions };

/** A `Vfs` whose reading calls an editor completes with the game's paths. Any other path is still allowed. */
export type GameVfs<Path extends string> = Vfs & {
  [Call in 'readFile' | 'readFileSync' | 'open' | 'stat' | 'exists']: (
    path: Path,
    options?: never,
  ) => ReturnType<Vfs[Call]>;
};

const VIRTUAL = 'virtual:jade-vfs';
const RESOLVED = `\0${VIRTUAL}`;
const WORKER = 'jade-vfs-worker.js';

const workerScript = (): Buffer => readFileSync(new URL(`../../../${WORKER}`, import.meta.url));

function serveWorker({ middlewares, config }: ViteDevServer): void {
  middlewares.use((request, response, next) => {
    if (belowBase(request, config.base) !== WORKER) return next();
    response.writeHead(200, { 'Content-Type': 'text/javascript' }).end(workerScript());
  });
}

/**
 * Gives pages `virtual:jade-vfs`, whose `openVfs` reads loose files in development and a packed release in a build.
 * `from` is a folder, an archive, a project file or a configuration XML, from Vite's root.
 */
export default function jadeVfs(from: string, options: JadeVfsOptions = {}): Plugin {
  checkArguments(from, options);
  /** By server, since on a restart the new one starts before the old one stops. */
  const served = new WeakMap<ResolvedConfig, Game>();
  const projectOf = (config: ResolvedConfig): ViteProject => new ViteProject(from, options, config);

  return {
    name: 'jade-vfs',

    // Vite cannot see into a virtual module, and would reload the first page on meeting the package.
    config: () => ({ optimizeDeps: { include: ['jade-vfs'] } }),

    async configureServer(server) {
      const project = projectOf(server.config);
      const follow = server.config.server.watch !== null;
      const game = await project.open(follow);
      served.set(server.config, game);
      serveGame(server, game, project.warn);
      if (options.serviceWorker) serveWorker(server);
      project.declare(game, follow);
      if (!game.isConfiguration) return;
      server.watcher
        .add(project.path)
        .on('change', (path) => void (path === project.path && server.restart()));
    },

    resolveId: { filter: { id: /^virtual:jade-vfs$/ }, handler: () => RESOLVED },

    load: {
      filter: { id: /virtual:jade-vfs$/ },
      async handler(id) {
        if (id !== RESOLVED) return undefined;
        const { consumer, dev, build } = this.environment.config;
        const config = this.environment.getTopLevelConfig();
        const project = projectOf(config);
        if (config.command === 'serve') {
          const game = served.get(config)!;
          if (consumer === 'server' || dev.moduleRunnerTransform)
            return nodeModule(project.path, project.settingsForNode(game));
          return servedModule(config.base + SERVED_AT, project.keys.pick(secretsOfPage(game)));
        }
        if (consumer === 'server') return serverModule();

        const { game, release, cache } = await project.build();
        const emit = (name: string): string =>
          this.emitFile({
            type: 'asset',
            fileName: posix.join(build.assetsDir, name),
            source: release.files.get(name)!,
          });
        for (const name of release.files.keys()) if (name !== release.entry) emit(name);
        const layers = game.layers.filter(isShipped);
        for (const path of [project.path, ...layers.flatMap(({ location }) => location ?? [])])
          this.addWatchFile(path);
        if (game.isConfiguration)
          return builtModule('configuration', emit(release.entry), release.secrets, cache);
        const [secret] = Object.values(release.secrets);
        return builtModule('archive', emit(release.entry), { name: layers[0].name, secret }, cache);
      },
    },

    generateBundle() {
      if (options.serviceWorker && this.environment.config.consumer === 'client')
        this.emitFile({ type: 'asset', fileName: WORKER, source: workerScript() });
    },

    // Vite calls this when a server stops, too.
    closeBundle() {
      return served.get(this.environment.getTopLevelConfig())?.vfs.close();
    },
  };
}
