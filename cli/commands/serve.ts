import { once } from 'node:events';
import { type Command, InvalidArgumentError } from 'commander';
import type { CliContext } from '../cli-context.js';
import { parsePort } from '../arguments/port.js';
import { type ShippingFlags, addShippingOptions, shippingOptions } from '../arguments/shipping-options.js';

interface ServeFlags extends ShippingFlags {
  port: number;
  allowOrigin?: string[];
}

/** JADE on a telephone's keys. Fixed, so that a configuration can name it. */
const DEFAULT_PORT = 5233;

function addOrigin(text: string, earlier: string[] = []): string[] {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.host) return [...earlier, `${url.protocol}//${url.host}`];
  throw new InvalidArgumentError('An origin looks like https://example.com.');
}

/** `jade-vfs serve` */
export function addServeCommand(program: Command, cli: CliContext): void {
  const command = program
    .command('serve')
    .summary('serve files to a page during development')
    .description(
      'Serves files on this machine only, so that a page can mount, list and watch them. Ctrl-C stops it.',
    )
    .argument('<source>', 'a folder, an archive, a URL, a configuration XML or a project.json')
    .option('-p, --port <number>', 'the port; 0 picks a free one', parsePort, DEFAULT_PORT)
    .option('--allow-origin <origin>', 'let pages of this origin read too; may be repeated', addOrigin);
  addShippingOptions(command).action(async (from: string, flags: ServeFlags) => {
    const { port, allowOrigin = [] } = flags;
    const { startDevServer } = await import('../serve/dev-server.js');
    const source = await cli.open(from);
    try {
      const warn = (message: string): void => cli.warn(message);
      const shipping = { ...cli.openOptions, ...shippingOptions(flags) };
      const { url, close } = await startDevServer(source, {
        port,
        allowedOrigins: allowOrigin,
        shipping,
        warn,
      });
      cli.print({ url }, [`Serving ${source.name} at ${url}`, `In a page: await openDevServer('${url}')`]);
      if (!cli.signal.aborted) await once(cli.signal, 'abort');
      await close();
    } finally {
      await source.close();
    }
  });
}
