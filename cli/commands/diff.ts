import type { Command } from 'commander';
import {
  type Comparison,
  type FileSource,
  HardDiskSource,
  StorageSource,
  Vfs,
  compare,
  diff,
  openProject,
} from '../../index.js';
import {
  type ArchiveFlags,
  type ArchivePlan,
  addArchiveOptions,
  checkUsage,
  planArchive,
  printSummary,
  writingOptions,
} from '../arguments/archive-options.js';
import {
  type ReleaseFlags,
  addReleaseOptions,
  describeRelease,
  releaseOptions,
} from '../arguments/release-options.js';
import { shippingOptions } from '../arguments/shipping-options.js';
import { UsageError } from '../failure.js';
import type { Invocation } from '../invocation.js';
import { firstFew } from '../output/wording.js';

type Versions = [older: FileSource, newer: FileSource];

interface DiffFlags extends ArchiveFlags, ReleaseFlags {
  delta?: boolean;
  dryRun?: boolean;
  exitCode?: boolean;
}

const KINDS = ['added', 'changed', 'deleted'] as const;

function changesOf(comparison: Comparison): string[] {
  return KINDS.flatMap((kind) => comparison[kind].map((path) => `${kind.padEnd(7)}  ${path}`));
}

function tallyOf(comparison: Comparison): string {
  if (comparison.baseId === comparison.contentId) return 'The two versions are equal.';
  if (changesOf(comparison).length === 0) return 'Only empty folders differ.';
  return `${KINDS.map((kind) => `${comparison[kind].length} ${kind}`).join(', ')}.`;
}

async function showChanges(versions: Versions, flags: DiffFlags, cli: Invocation): Promise<void> {
  const { exclude, cache, exitCode } = flags;
  const comparison = await cli.terminal.withProgress('Comparing', (onProgress) =>
    compare(...versions, { ...cli.openOptions, ...shippingOptions(flags), exclude, cache, onProgress }),
  );
  if (exitCode && comparison.baseId !== comparison.contentId) cli.failed = true;
  cli.report(comparison, [...changesOf(comparison), tallyOf(comparison)]);
}

const isProject = (opened: FileSource): boolean =>
  ![HardDiskSource, StorageSource, Vfs].some((kind) => opened instanceof kind);

/** A patch is stored as its project's archive is. The project's output, format and order are for that archive alone. */
async function patchSettings(
  file: string,
  { exclude }: DiffFlags,
  cli: Invocation,
): Promise<Partial<ArchivePlan>> {
  const { source, encrypt, options } = await openProject(file, { ...cli.openOptions, exclude });
  await source.close();
  return { encrypt, options: { filters: options.filters, rules: options.rules } };
}

async function writePatch(versions: Versions, plan: ArchivePlan, cli: Invocation): Promise<void> {
  const options = await writingOptions(plan, cli);
  const result = await cli.terminal.withProgress('Making the patch', (onProgress) =>
    diff(...versions, plan.output, { ...options, onProgress }),
  );
  printSummary(
    plan,
    result,
    [tallyOf(result), ...firstFew(changesOf(result), '  '), ...describeRelease(result)],
    cli,
  );
}

/** `jade-vfs diff` */
export function addDiffCommand(program: Command, cli: Invocation): void {
  const command = program
    .command('diff')
    .summary('write the patch between two versions')
    .description(
      'Writes a patch of added and changed files and deletion marks. Mounted over <old>, it reads as <new>.',
    )
    .argument(
      '<old>',
      'the version that players have: a folder, an archive, a URL, a configuration XML or a project.json',
    )
    .argument('<new>', 'the version to bring them to')
    .option('-o, --output <file>', 'the patch to write')
    .option('--delta', 'store changed files as binary deltas, where that is smaller')
    .option('--dry-run', 'list the changes and write nothing')
    .option('--exit-code', 'with --dry-run: exit with 1 if the versions differ, and with 2 for a failure');
  addReleaseOptions(addArchiveOptions(command, cli)).action(
    async (older: string, newer: string, flags: DiffFlags) => {
      if (flags.exitCode && !flags.dryRun) throw new UsageError('--exit-code needs --dry-run.');
      const plan = flags.dryRun ? undefined : planArchive(flags);
      const release = { ...releaseOptions(flags, {}), delta: flags.delta };
      if (plan) await checkUsage(plan, cli);
      const withVersion = (location: string, use: (source: FileSource) => Promise<void>): Promise<void> =>
        cli.withSource(location, use, { exclude: flags.exclude });
      await withVersion(older, (first) =>
        withVersion(newer, async (second) => {
          if (!plan) return showChanges([first, second], flags, cli);
          const settings = isProject(second) ? await patchSettings(newer, flags, cli) : undefined;
          const patch = planArchive(flags, settings);
          return writePatch([first, second], { ...patch, options: { ...patch.options, ...release } }, cli);
        }),
      );
    },
  );
}
