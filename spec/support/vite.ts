// Vite projects for tests, run through Vite's own command.
import { cpSync, mkdirSync, readFileSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { watch } from '../cli/command-line.js';
import { PROJECT_ROOT } from './browser.js';
import { startNginx } from './nginx.js';
import { tempFolder, until } from './trees.js';

export const VITE = join(PROJECT_ROOT, 'node_modules/vite/bin/vite.js');
// Jest sets NODE_ENV to "test", with which Vite would not build for production.
const ENVIRONMENT = { NO_COLOR: '1', NODE_ENV: undefined, JADE_VFS_SIGNING_KEY: undefined };

/** Gives a project the checkout's copies of these packages. */
export function lend(project, names) {
  for (const name of names) {
    const link = join(project, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(
      name === 'jade-vfs' ? PROJECT_ROOT : join(PROJECT_ROOT, 'node_modules', name),
      link,
      'junction',
    );
  }
}

/** A project whose page has the virtual module as `window.game`. `call` is the plugin's arguments, as code, and `pwa` is vite-plugin-pwa's. */
export function viteProject(call, files, settings = '', pwa = undefined) {
  const [imports, plugins] =
    pwa === undefined ? ['', ''] : [`import { VitePWA } from 'vite-plugin-pwa';`, `, VitePWA(${pwa})`];
  const project = tempFolder({
    'package.json': '{ "name": "test-game", "type": "module" }',
    'vite.config.js': `${imports}import jadeVfs from 'jade-vfs/vite'; export default { plugins: [jadeVfs(${call})${plugins}], ${settings} };`,
    'index.html':
      '<!doctype html><head><link rel="icon" href="data:,"><script type="module" src="main.js"></script></head>',
    'main.js': `import { asset, openVfs } from 'virtual:jade-vfs'; window.game = { asset, openVfs };`,
    ...files,
  });
  lend(project, ['jade-vfs', ...(plugins ? ['vite-plugin-pwa', 'workbox-precaching'] : [])]);
  return project;
}

/** Runs a script of Node in a project until it ends. `log` is all that it printed. */
export async function runIn(project, args, env = {}) {
  const { status, stdout, stderr } = await watch(process.execPath, args, project, { ...ENVIRONMENT, ...env })
    .ended;
  return { status, log: stdout + stderr };
}

export const tryBuild = (project, env = {}, ...flags) => runIn(project, [VITE, 'build', ...flags], env);

/** Builds, which must work, and gives what Vite printed. */
export async function build(project, env = {}, ...flags) {
  const { status, log } = await tryBuild(project, env, ...flags);
  if (status !== 0) throw new Error(log);
  return log;
}

/** Every file of a build, by its path. */
export function builtFiles(project, folder = 'dist') {
  const names = readdirSync(join(project, folder), { recursive: true }).filter((name) => name.includes('.'));
  return Object.fromEntries(
    names.map((name) => [name.replaceAll('\\', '/'), readFileSync(join(project, folder, name))]),
  );
}

/** Uploads a build over what a host has. */
export function deploy(project, folder) {
  cpSync(join(project, 'dist'), folder, { recursive: true });
}

/** Call it inside a `describe`. Each test gets an nginx, whose `replace(project)` deploys a build and deletes all else. */
export function useHost() {
  const host = {
    replace(project) {
      for (const name of readdirSync(host.folder)) rmSync(join(host.folder, name), { recursive: true });
      deploy(project, host.folder);
    },
  };
  // nginx's validators have the time in whole seconds, which two releases here may share.
  const settings = 'etag off; if_modified_since off; add_header Cache-Control max-age=600;';
  beforeEach(async () => Object.assign(host, await startNginx((host.folder = tempFolder()), settings)));
  afterEach(() => host.stop());
  return host;
}

/** Call it inside a `describe`. It gives a function that starts `vite dev`, `preview` or `build --watch` for one test. */
export function useVite() {
  const running = [];
  afterEach(() => Promise.all(running.splice(0).map(({ child, ended }) => (child.kill(), ended))));
  return async (project, command = 'dev', env = {}) => {
    const flags = [
      VITE,
      command,
      ...(command === 'build' ? ['--watch'] : ['--host', '127.0.0.1', '--port', '0']),
    ];
    const server = watch(process.execPath, flags, project, { ...ENVIRONMENT, ...env });
    running.push(server);
    let log = '';
    for (const stream of [server.child.stdout, server.child.stderr])
      stream.on('data', (text) => (log += text));
    const address = () => /Local: +(\S+)\s/.exec(log)?.[1];
    const isReady = () => address() || log.includes('built in');
    await until(() => isReady() || server.child.exitCode !== null);
    if (!isReady()) throw new Error(log);
    return { url: address(), log: () => log };
  };
}
