import type { Command } from 'commander';
import type { Invocation } from '../invocation.js';
import { asLayers, partRows, partsOf } from '../output/provider-lines.js';
import { count, table } from '../output/wording.js';

/** `jade-vfs conflicts` */
export function addConflictsCommand(program: Command, cli: Invocation): void {
  program
    .command('conflicts')
    .summary('show the files that several layers have')
    .description(
      'Prints every file that more than one layer has or deletes, with those layers, winner first.',
    )
    .argument('<config.xml>', 'a configuration XML, or any other source')
    .action((from: string) =>
      cli.withNames(from, (source) => {
        const conflicts = asLayers(source)
          .conflicts()
          .map(({ path, layers }) => ({ path, layers: partsOf(layers) }));
        const lines = conflicts.flatMap(({ path, layers }) => [
          path,
          ...table(partRows(layers), { indent: '  ' }),
        ]);
        cli.report({ conflicts }, [...lines, `${count(conflicts.length, 'conflict')}.`]);
      }),
    );
}
