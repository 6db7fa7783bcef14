import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Command } from 'commander';
import type { CliContext } from '../cli-context.js';
import { parsePort } from '../arguments/port.js';

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['open'],
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

function openInBrowser(url: string, cli: CliContext): void {
  const [program, ...parameters] = OPENERS[process.platform] ?? ['xdg-open'];
  const advise = (): void => cli.warn('No browser could be started. Open the address above in one.');
  spawn(program, [...parameters, url], { stdio: 'ignore', detached: true })
    .on('error', advise)
    .on('exit', (status) => status && advise())
    .unref();
}

/** `jade-vfs gui`. The server is loaded only when the command runs. */
export function addGuiCommand(program: Command, cli: CliContext): void {
  program
    .command('gui')
    .description('open the Storage Packager in the browser')
    .argument('[source]', 'a folder, an archive, a configuration XML or a project file')
    .option('--no-open', 'only print the address')
    .option('--port <number>', 'the port on this machine (default: any free one)', parsePort)
    .action(async (source: string | undefined, { open, port = 0 }: { open: boolean; port?: number }) => {
      const { startPackager } = await import('../../packager-ui/server/server.js');
      const { url, oneTimeUrl, close } = await startPackager(source, { ...cli.openOptions, port });
      cli.print({ url }, [`The Storage Packager is at ${url}`, 'Press Ctrl-C to stop it.']);
      if (open) openInBrowser(oneTimeUrl(), cli);
      if (!cli.signal.aborted) await once(cli.signal, 'abort');
      const rescued = await close().catch((error) => {
        // After Ctrl-C, whatever a command throws is shown as the interruption.
        cli.warn(error.message);
        throw error;
      });
      if (rescued) cli.warn(`Your unsaved work is in ${rescued}. Open that file to go on with it.`);
    });
}
