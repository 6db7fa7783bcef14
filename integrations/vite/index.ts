// The entry `jade-vfs/vite`.
import { readFileSync } from 'node:fs';
import { type Plugin, type ResolvedConfig, type ViteDevServer, version } from 'vite';
import { packageFile } from '../../serving/local/package-file.js';
import { type Vfs, VfsError } from '../../index.js';
import { buildsThePages, emitArchives, emitRelease, emitReleaseFile, releaseTag } from './bundling.js';
import { SERVED_AT, belowBase, serveGame } from './development.js';
import type { Game } from './game.js';
import { noticeLooseRequests } from './loose-requests.js';
import { type JadeVfsOptions, checkArguments } from './vite-options.js';
import { secretsOfPage } from './page-configuration.js';
import type { OpenVfsOptions } from './page/open-options.js';
import type { ReleaseFile } from './page/release-file.js';
import { preloadTags } from './preloads.js';
import { extendPwaWorker, findPwaWorker, workerLink } from './pwa.js';
import { nodeModule, servedModule, serverModule } from './virtual-module.js';
import { type Built, ViteProject } from './vite-project.js';
import { INLINE_WORKER, forgetWorkers, tellInlineWorker } from './web-workers.js';

export type { JadeVfsOptions, OpenVfsOptions };

/** A `Vfs` whose reading calls an editor completes with the game's paths. Any other path is still allowed. */
export type GameVfs<Path extends string> = Vfs & {
  [Call in 'readFile' | 'readFileSync' | 'open' | 'stat' | 'exists']: (
    path: Path,
    options?: never,
  ) => ReturnType<Vfs[Call]>;
};

const NAME = 'jade-vfs';
const VIRTUAL = 'virtual:jade-vfs';
const RESOLVED = `\0${VIRTUAL}`;
const WORKER = 'jade-vfs-worker.js';

const workerScript = (): Buffer => readFileSync(packageFile(`dist/${WORKER}`));

function serveWorker({ middlewares, config }: ViteDevServer): void {
  middlewares.use((request, response, next) => {
    if (belowBase(request, config.base) !== WORKER) return next();
    response.writeHead(200, { 'Content-Type': 'text/javascript' }).end(workerScript());
  });
}

function checkSetting({ plugins }: ResolvedConfig): void {
  if (parseInt(version) < 6)
    throw new VfsError('ERR_VFS_UNSUPPORTED', `jade-vfs/vite needs Vite 6 or later, and this is ${version}.`);
  if (plugins.filter(({ name }) => name === NAME).length > 1) {
    const advice = 'For several folders, give it a configuration XML or a project file.';
    throw new VfsError('EINVAL', `jade-vfs/vite is in "plugins" more than once. ${advice}`);
  }
}

/**
 * Gives pages `virtual:jade-vfs`, whose `openVfs` reads loose files in development and a packed release in a build.
 * `from` is a folder, an archive, a project file or a configuration XML, from Vite's root.
 */
export default function jadeVfs(from: string, options: JadeVfsOptions = {}): Plugin {
  checkArguments(from, options);
  const { packager = process.env.JADE_VFS_PACKAGER } = options;
  /** By server, since on a restart the new one starts before the old one stops. */
  const served = new WeakMap<ResolvedConfig, Game>();
  const projectOf = (config: ResolvedConfig): ViteProject => new ViteProject(from, options, config);

  let resolved: ResolvedConfig;
  /** Vite bundles each web worker on its own. They share the page's release. */
  let building: Promise<Built> | undefined;
  /** What the bundle holds, once a page or a worker has imported the virtual module. */
  let built: Built | undefined;
  const build = async (): Promise<Built> => (built = await (building ??= projectOf(resolved).build()));
  let releaseFile: ReleaseFile | undefined;
  let pwaWorker: string | undefined;
  let isInPages = false;
  /** The release that the pages of this build are to name. */
  let tagged: Built | undefined;
  const resolveId = (id: string): string | undefined => (id === VIRTUAL ? RESOLVED : undefined);
  const forWorkers: Plugin = {
    name: `${NAME}:workers`,
    resolveId,
    async load(id) {
      return id === RESOLVED ? emitRelease(this, await build()) : undefined;
    },
  };

  return {
    name: NAME,

    config: ({ esbuild }) => ({
      // Vite cannot see into a virtual module, and would reload the first page on meeting the package.
      optimizeDeps: { include: ['jade-vfs', ...(packager ? ['jade-vfs/engine'] : [])] },
      worker: { plugins: () => [forWorkers] },
      // `await openVfs()` at the top of a module. Later releases of Vite allow that by default.
      ...(parseInt(version) === 6 &&
        esbuild !== false && { esbuild: { supported: { 'top-level-await': true, ...esbuild?.supported } } }),
    }),

    configResolved(config) {
      checkSetting((resolved = config));
    },

    async configureServer(server) {
      const project = projectOf(server.config);
      const follow = server.config.server.watch !== null;
      const game = await project.open(follow);
      served.set(server.config, game);
      serveGame(server, game, project.warn);
      noticeLooseRequests(server, game, project.warn);
      if (options.serviceWorker) serveWorker(server);
      project.declare(game, follow);
      if (!game.isConfiguration) return;
      server.watcher
        .add(project.path)
        .on('change', (path) => void (path === project.path && server.restart()));
    },

    buildStart({ input }) {
      if (resolved.command !== 'build' || this.environment.config.consumer !== 'client') return;
      isInPages = buildsThePages(resolved, Object.values(input));
      pwaWorker ??= findPwaWorker(resolved);
    },

    resolveId: { filter: { id: /^virtual:jade-vfs$/ }, handler: resolveId },

    load: {
      filter: { id: /virtual:jade-vfs$/ },
      async handler(id) {
        if (id !== RESOLVED) return undefined;
        const { consumer, dev } = this.environment.config;
        const config = this.environment.getTopLevelConfig();
        const project = projectOf(config);
        if (config.command === 'serve') {
          const game = served.get(config)!;
          if (consumer === 'server' || dev.moduleRunnerTransform)
            return nodeModule(project.path, project.settingsForNode(game));
          return servedModule(config.base + SERVED_AT, project.keys.pick(secretsOfPage(game)), packager);
        }
        if (consumer === 'server') return serverModule();
        const code = emitRelease(this, await build(), { isInPages, isPwa: pwaWorker !== undefined });
        tagged = isInPages ? built : undefined;
        return code;
      },
    },

    transform: {
      filter: { id: INLINE_WORKER },
      handler(code, id) {
        const told =
          built && INLINE_WORKER.test(id) && tellInlineWorker(code, id, () => emitArchives(this, built!));
        return told ? { code: told, map: { mappings: '' } } : undefined;
      },
    },

    watchChange() {
      return built && forgetWorkers(this, built.inputs, resolved);
    },

    buildEnd() {
      building = undefined;
    },

    transformIndexHtml: {
      order: 'post',
      handler: (_, page) => [
        ...(tagged
          ? [
              releaseTag(tagged, page.path, resolved),
              ...preloadTags(tagged.release, RESOLVED, page, resolved),
            ]
          : []),
        ...(built && pwaWorker ? [workerLink(pwaWorker, page.path, resolved)] : []),
      ],
    },

    generateBundle: {
      order: 'post',
      handler(_, bundle) {
        if (this.environment.config.consumer !== 'client') return;
        const { guard } = projectOf(resolved).keys;
        for (const [name, output] of Object.entries(bundle)) {
          if (output.type === 'chunk') guard.check(`The script "${name}"`, output.code);
          else if (!/-[\da-f]{16,}\.(bin|jpak)$/.test(name)) guard.check(`"${name}"`, output.source);
        }
        if (options.serviceWorker) this.emitFile({ type: 'asset', fileName: WORKER, source: workerScript() });
        releaseFile = built && emitReleaseFile(this, built, bundle);
      },
    },

    // Vite calls this when a server stops, too.
    closeBundle: {
      // After vite-plugin-pwa has written its worker.
      order: 'post',
      sequential: true,
      async handler() {
        await served.get(this.environment.getTopLevelConfig())?.vfs.close();
        const release = releaseFile;
        releaseFile = undefined;
        if (release && pwaWorker && resolved.build.write)
          await extendPwaWorker(pwaWorker, release, resolved, projectOf(resolved).warn);
      },
    },
  };
}
