import { type Command, Option } from 'commander';
import { type PullResult, pull } from '../../index.js';
import { repeatable } from '../arguments/global-options.js';
import type { Invocation } from '../invocation.js';
import { elapsed, formatSize } from '../output/wording.js';

interface PullFlags {
  output: string;
  include?: string[];
  exclude?: string[];
  allFiles?: boolean;
  compact?: boolean;
  dryRun?: boolean;
  allowOlder?: boolean;
  force?: boolean;
}

function describe(
  { downloaded, reused, release, changed }: PullResult,
  { output, dryRun }: PullFlags,
): string {
  const version = release === undefined ? '' : ` (release ${release})`;
  if (!changed) return `${output} is up to date and whole${version}.`;
  const [fetched, kept] = [downloaded, reused].map((bytes) => formatSize(bytes));
  return dryRun
    ? `Would download ${fetched} and reuse ${kept} for ${output}${version}.`
    : `Wrote ${output}${version} in ${elapsed()}: downloaded ${fetched}, reused ${kept}.`;
}

/** `jade-vfs pull` */
export function addPullCommand(program: Command, cli: Invocation): void {
  program
    .command('pull')
    .summary('install, update or repair an archive from a published one')
    .description(
      'Makes an archive read as the published one, and fetches only what it lacks. If it is cut off, the old archive stays whole, and the next run goes on.',
    )
    .argument('<from>', 'the URL or path of the published .jpak')
    .requiredOption('-o, --output <file>', 'the archive to install or update')
    .option('--include <glob>', 'install only these files or folders (repeatable; remembered)', repeatable)
    .option('--exclude <glob>', 'go without these (repeatable; remembered)', repeatable)
    .addOption(
      new Option('--all-files', 'forget --include and --exclude, and install everything').conflicts([
        'include',
        'exclude',
      ]),
    )
    .option('--compact', 'keep files compressed, which takes less room and reads slower (remembered)')
    .option('--no-compact', 'inflate them, as a new install does')
    .option('--dry-run', 'say how much it would download, and change nothing')
    .option('--allow-older', 'accept a lower release number than the installed one')
    .option(
      '--force',
      'replace whatever is installed, and take a release that was rolled back; --public-key still decides who may sign',
    )
    .action(async (from: string, flags: PullFlags) => {
      const { output, include, compact, dryRun, allowOlder, force } = flags;
      const exclude = flags.allFiles ? [] : flags.exclude;
      const result = await cli.unlock(from, (options) =>
        cli.terminal.withProgress('Downloading', (onProgress) =>
          pull(from, output, {
            ...options,
            include,
            exclude,
            compact,
            dryRun,
            allowOlder,
            force,
            onProgress,
          }),
        ),
      );
      cli.report({ output, ...result }, [describe(result, flags)]);
    });
}
