// Node, Node for Windows under Wine, Bun and Deno. Each step of a job is a process, which must end by itself.
import { randomUUID } from 'node:crypto';
import { tempFolder, writeTree } from '../../support/trees.js';
import { startHost } from './host.js';
import { startProgram, unlessHung } from './processes.js';

async function runToEnd(line, options) {
  const program = startProgram(line, options);
  const status = await unlessHung(program.ended);
  if (status !== 0) await program.stop();
  return { status, output: program.output() };
}

function runtime({ needs, command, flags = [], variables = () => ({}), start, stop }) {
  let env;
  return {
    /** Programs, and settings. */
    needs,
    async start() {
      env = { ...process.env, JADE_VFS_SECRET: undefined, TMPDIR: tempFolder(), ...variables() };
      await start?.(env);
    },
    async run(task, stepCount, site) {
      const { project, shared } = site;
      const [id, { origin, close }] = [randomUUID().slice(0, 8), await startHost(site)];
      try {
        for (let step = 0; step < stepCount; step++) {
          writeTree(project, {
            [`${id}.json`]: JSON.stringify({ ...task, id, step, shared, origin, flags }),
          });
          const line = [...command, ...flags, 'runtime-main.js', `${id}.json`];
          const { status, output } = await runToEnd(line, { cwd: project, env });
          if (status !== 0 || output !== 'Done.\n') throw new Error(`${output}\nStatus: ${status}`);
        }
      } finally {
        await close();
      }
    },
    stop: () => stop?.(env),
  };
}

export const RUNTIMES = {
  node: runtime({ needs: [], command: [process.execPath] }),
  wine: runtime({
    needs: ['wine', 'wineserver', 'WINDOWS_NODE_PATH'],
    command: ['wine', process.env.WINDOWS_NODE_PATH],
    variables: () => ({
      WINEPREFIX: tempFolder(),
      WINEDEBUG: '-all',
      // No downloads of .NET or a browser, and no entries in the user's menus.
      WINEDLLOVERRIDES: 'mscoree=;mshtml=;winemenubuilder.exe=',
      LC_ALL: 'C.UTF-8',
    }),
    /** Installs a new Windows, which stays up between the jobs. */
    async start(env) {
      for (const line of ['wineserver -p300', 'wine winecfg -v win10'])
        expect(await runToEnd(line.split(' '), { env })).toMatchObject({ status: 0 });
    },
    async stop(env) {
      for (const flag of ['--kill', '--wait']) await runToEnd(['wineserver', flag], { env });
    },
  }),
  bun: runtime({
    needs: ['bun'],
    command: ['bun'],
    flags: ['--no-install'],
    variables: () => ({ DO_NOT_TRACK: '1', BUN_RUNTIME_TRANSPILER_CACHE_PATH: '0' }),
  }),
  deno: runtime({
    needs: ['deno'],
    command: ['deno'],
    flags: ['run', '--allow-all'],
    variables: () => ({ DENO_NO_UPDATE_CHECK: '1', DENO_DIR: tempFolder(), NO_COLOR: '1' }),
  }),
};
