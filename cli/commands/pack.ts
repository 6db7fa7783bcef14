import { existsSync, statSync } from 'node:fs';
import type { Command } from 'commander';
import { type FileSource, type PackOptions, listPlugins, openProject, pack } from '../../index.js';
import { originsOf } from '../../packer/shipping/plain-copies.js';
import {
  type ArchiveFlags,
  type ArchivePlan,
  addArchiveOptions,
  checkUsage,
  planArchive,
  printSummary,
  writingOptions,
} from '../arguments/archive-options.js';
import { repeatable } from '../arguments/global-options.js';
import {
  type ReleaseFlags,
  addReleaseOptions,
  describeRelease,
  releaseOptions,
} from '../arguments/release-options.js';
import { hasCode, withAdvice } from '../failure.js';
import type { Invocation } from '../invocation.js';
import { readTraceOrder } from '../arguments/trace-order.js';
import { count, firstFew } from '../output/wording.js';

interface PackFlags extends ArchiveFlags, ReleaseFlags {
  deltaFrom?: string[];
  format?: string;
  update?: boolean;
  order?: string;
}

const EXAMPLES = `
Examples:
  jade-vfs pack assets -o base.jpak --encrypt --exclude "*.psd"
  jade-vfs pack assets -o base.jpak --filter deflate:level=9 --rule "*.ogg=none"
  jade-vfs pack assets -o site/game.jpak --update --part-size 8M --sign publisher.key --release 12
  jade-vfs pack old.zip -o new.jpak
  jade-vfs pack project.json`;

function isProject(from: string): boolean {
  return /\.json$/i.test(from) && !(existsSync(from) && statSync(from).isDirectory());
}

/** The name never chooses the format, since games call their archives anything. But `-o game.zip` is most likely a slip. */
function warnOfMisleadingName(output: string, cli: Invocation): void {
  const named = listPlugins(cli.plugins).formats.find(
    ({ id, writer }) => writer && id !== 'jpak' && output.toLowerCase().endsWith(`.${id.toLowerCase()}`),
  );
  if (named)
    cli.terminal.warn({
      message: `"${output}" will be a jpak. For what its name says, add --format ${named.id}.`,
    });
}

async function planPack(
  flags: PackFlags,
  cli: Invocation,
  project?: Partial<ArchivePlan>,
): Promise<ArchivePlan> {
  const plan = planArchive(flags, project);
  const { options } = plan;
  options.format = flags.format ?? options.format;
  options.update = flags.update;
  options.deltaFrom = flags.deltaFrom ?? options.deltaFrom;
  Object.assign(options, releaseOptions(flags, options as PackOptions));
  await checkUsage(plan, cli);
  if (options.format === undefined) warnOfMisleadingName(plan.output, cli);
  if (flags.order !== undefined) options.order = readTraceOrder(flags.order);
  return plan;
}

function describeUnread(unread: string[] | undefined): string[] {
  if (!unread) return [];
  if (unread.length === 0) return ['Every file was read in the trace.'];
  return [
    `Never read in the trace, and laid out last: ${count(unread.length, 'file')}.`,
    ...firstFew(unread, '  '),
  ];
}

async function write(source: FileSource, plan: ArchivePlan, cli: Invocation): Promise<void> {
  const options = await writingOptions(plan, cli);
  const result = await cli.terminal.withProgress('Packing', (onProgress) =>
    pack(source, plan.output, { ...options, onProgress }).catch((error) => {
      const lacksFlag = hasCode(error, 'ERR_VFS_SECRET') && options.update && !plan.encrypt;
      throw lacksFlag ? withAdvice(error, 'Add --encrypt.') : error;
    }),
  );
  printSummary(plan, result, [...describeUnread(result.unordered), ...describeRelease(result)], cli);
}

async function packProject(file: string, flags: PackFlags, cli: Invocation): Promise<void> {
  const project = await cli.unlock(file, async (options) => {
    const opened = await cli.terminal.withProgress('Importing', (onProgress) =>
      openProject(file, { ...options, exclude: flags.exclude, onProgress }),
    );
    await cli.checkPasswords(originsOf(opened.source), opened.source);
    return opened;
  });
  try {
    const { keyFile: sign, previous } = project.project;
    const plan = await planPack({ sign, previous, ...flags }, cli, project);
    await write(project.source, plan, cli);
  } finally {
    await project.source.close();
  }
}

/** `jade-vfs pack` */
export function addPackCommand(program: Command, cli: Invocation): void {
  const command = program
    .command('pack')
    .summary('write a source or a project as one archive')
    .description(
      'Writes the source as one archive, without private files such as .env and keys, and without saves and mods. If it fails, the previous archive stays whole.',
    )
    .argument('<source>', 'a folder, an archive, a URL, a configuration XML or a project.json')
    .option('-o, --output <file>', 'the archive to write; a project may name its own');
  addReleaseOptions(addArchiveOptions(command, cli))
    .option('--delta-from <source>', 'also store deltas from this older version (repeatable)', repeatable)
    .option('--format <id>', 'the kind of archive (default: jpak)')
    .option('--update', 'keep the stored bytes of files that the archive holds already')
    .option('--order <trace.json>', 'lay files out in the order in which a trace first reads them')
    .addHelpText('after', EXAMPLES)
    .action(async (from: string, flags: PackFlags) => {
      if (isProject(from)) return packProject(from, flags, cli);
      const plan = await planPack(flags, cli);
      await cli.withSource(from, (source) => write(source, plan, cli));
    });
}
