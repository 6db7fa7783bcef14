import type { Command } from 'commander';
import { rollBack } from '../../index.js';
import type { Invocation } from '../invocation.js';

/** `jade-vfs rollback` */
export function addRollBackCommand(program: Command, cli: Invocation): void {
  program
    .command('rollback')
    .summary('return an installed archive to the release before its last update')
    .description(
      'Needs no network. pull then passes over the release that was left, until a later one is published.',
    )
    .argument('<file>', 'the archive that pull installed')
    .action(async (output: string) => {
      await rollBack(output, { signal: cli.signal, onWarning: cli.terminal.warn });
      cli.report({ output }, [`${output} is back at its earlier release.`]);
    });
}
