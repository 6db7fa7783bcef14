import type { Command } from 'commander';
import { reportMiss } from '../failure.js';
import type { Invocation } from '../invocation.js';
import { asLayers, partRows, partsOf } from '../output/provider-lines.js';
import { table } from '../output/wording.js';

/** `jade-vfs which` */
export function addWhichCommand(program: Command, cli: Invocation): void {
  program
    .command('which')
    .summary('show which layer serves a file')
    .description(
      'Prints every layer that has or deletes a path, winner first. Exits with 1 if there is none.',
    )
    .argument('<config.xml>', 'a configuration XML, or any other source')
    .argument('<path>', 'the file, plain or through a defined path')
    .action((from: string, path: string) =>
      cli.withNames(from, async (source) => {
        const parts = partsOf(asLayers(source).which(path));
        if (parts.length === 0) await reportMiss(source, path);
        cli.report({ path, layers: parts }, table(partRows(parts, source.stat(path)?.type === 'directory')));
      }),
    );
}
