import type { Command } from 'commander';
import { extract } from '../../index.js';
import { suggesting } from '../failure.js';
import type { Invocation } from '../invocation.js';
import { count, elapsed, formatSize } from '../output/wording.js';

/** `jade-vfs extract` */
export function addExtractCommand(program: Command, cli: Invocation): void {
  program
    .command('extract')
    .summary('write the files of a source into a folder')
    .description(
      'Writes the files of a source into a folder, and never outside it. If it fails, the folder stays as it was.',
    )
    .argument('<source>', 'a folder, an archive, a URL, a configuration XML or a project.json')
    .argument('[paths...]', 'only these files, folders or globs')
    .requiredOption('-o, --output <folder>', 'the folder to write into; it is made if it is missing')
    .option('--force', 'overwrite files that are there')
    .action((from: string, wanted: string[], { output, force }: { output: string; force?: boolean }) =>
      cli.withSource(from, async (source) => {
        const options = { ...cli.openOptions, force, paths: wanted.length > 0 ? wanted : undefined };
        const { files, size } = await cli.terminal.withProgress('Extracting', (onProgress) =>
          suggesting(source, wanted, () => extract(source, output, { ...options, onProgress })),
        );
        cli.report({ output, files, size }, [
          `Extracted ${count(files, 'file')} (${formatSize(size)}) into ${output} in ${elapsed()}.`,
        ]);
      }),
    );
}
