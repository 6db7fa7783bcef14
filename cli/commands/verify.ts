import type { Command } from 'commander';
import { verify } from '../../index.js';
import type { Invocation } from '../invocation.js';
import { count, elapsed, formatSize } from '../output/wording.js';

/** `jade-vfs verify` */
export function addVerifyCommand(program: Command, cli: Invocation): void {
  program
    .command('verify')
    .summary('read every file and report all damage')
    .description('Reads every file of every layer, hidden ones too. Exits with 1 if it finds a problem.')
    .argument('<source>', 'a folder, an archive, a URL, a configuration XML or a project.json')
    .action((from: string) =>
      cli.withSource(from, async (source) => {
        const result = await cli.terminal.withProgress('Verifying', (onProgress) =>
          verify(source, { ...cli.openOptions, onProgress }),
        );
        const { ok, files, size, unchecked, problems } = result;
        const verdict = ok ? 'no problems' : count(problems.length, 'problem');
        cli.failed = !ok;
        problems.forEach(({ message }) => cli.terminal.note(`error: ${message}`));
        cli.report(result, [
          `Checked ${count(files, 'file')} (${formatSize(size)}) in ${elapsed()}: ${verdict}.`,
          ...(unchecked > 0
            ? [
                `There are no checksums for ${count(unchecked, 'file')}, so a changed byte would go unnoticed.`,
              ]
            : []),
        ]);
      }),
    );
}
