import { randomUUID } from 'node:crypto';
import nodeModule from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { MessageChannel } from 'node:worker_threads';
import type { ModuleHost } from './module-host.js';

type Hook = (
  name: string,
  context: { parentURL?: string },
  next: (name: string, context: object) => unknown,
) => unknown;
type RegisterHooks = (hooks: { resolve: Hook; load: Hook }) => void;
interface BunPlugins {
  plugin(plugin: {
    name: string;
    setup(build: { module(url: string, load: () => object): void }): void;
  }): void;
}

/** The hooks below, for a Node that runs hooks on a thread of their own. A text is posted before it is imported. */
const THREAD_HOOKS = `
  import { receiveMessageOnPort } from 'node:worker_threads';
  const texts = new Map();
  let port, prefix, game;
  export const initialize = (data) => void ({ port, prefix, game } = data);
  export const resolve = (url, context, next) => url.startsWith(prefix)
    ? { url, shortCircuit: true }
    : next(url, context.parentURL?.startsWith(prefix) ? { ...context, parentURL: game } : context);
  export function load(url, context, next) {
    if (!url.startsWith(prefix)) return next(url, context);
    for (let posted; (posted = receiveMessageOnPort(port)); ) texts.set(...posted.message);
    return { format: 'module', source: texts.get(url), shortCircuit: true };
  }`;

/** Has Node's loader serve the URLs that start with `prefix`. Returns a function that gives one its text. */
function installHooks(prefix: string): (url: string, text: string) => void {
  // Bun takes Node's hooks and never calls them.
  const { Bun } = globalThis as { Bun?: BunPlugins };
  if (Bun) {
    return (url, contents) =>
      Bun.plugin({ name: url, setup: (build) => build.module(url, () => ({ contents, loader: 'js' })) });
  }
  // A module finds the packages that the game's main script finds.
  const game = pathToFileURL(process.argv[1] ?? join(process.cwd(), 'game')).href;
  // Node 20 lacks it, and Node 26 warns of `register`.
  const { registerHooks } = nodeModule as { registerHooks?: RegisterHooks };
  if (registerHooks) {
    const texts = new Map<string, string>();
    registerHooks({
      resolve: (url, context, next) =>
        url.startsWith(prefix)
          ? { url, shortCircuit: true }
          : next(url, context.parentURL?.startsWith(prefix) ? { ...context, parentURL: game } : context),
      load: (url, context, next) =>
        url.startsWith(prefix)
          ? { format: 'module', source: texts.get(url), shortCircuit: true }
          : next(url, context),
    });
    return (url, text) => texts.set(url, text);
  }
  const { port1, port2: port } = new MessageChannel();
  nodeModule.register(`data:text/javascript,${encodeURIComponent(`${THREAD_HOOKS}//${prefix}`)}`, {
    data: { port, prefix, game },
    transferList: [port],
  });
  return (url, text) => port1.postMessage([url, text]);
}

/** Each copy of the package has its own. */
const PREFIX = `jade-vfs://${randomUUID().slice(0, 8)}-`;
let urlCount = 0;
let giveText: ReturnType<typeof installHooks> | undefined;

const createAlias = (name: string): string => `${PREFIX}${urlCount++}${new URL(name).pathname}`;

/** Modules get URLs of a scheme of our own, and their texts never touch the disk. */
export const nodeHost: ModuleHost = {
  async lexer() {
    const { init, parse } = await import('es-module-lexer');
    await init;
    return parse;
  },
  createAlias,
  define(text, name, url = createAlias(name)) {
    (giveText ??= installHooks(PREFIX))(url, text);
    return url;
  },
  // In the CommonJS build, an `import()` that is written out becomes `require`.
  import: (url) => new Function('url', 'return import(url)')(url),
};
