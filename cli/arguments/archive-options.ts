// What pack and diff share: the options that say how an archive is written, and its summary.
import { type Command, InvalidArgumentError } from 'commander';
import {
  type FilterSpec,
  MemorySource,
  type PackOptions,
  type PackResult,
  type PackRule,
  type WithCacheFolder,
  generateKey,
  pack,
} from '../../index.js';
import { UsageError, hasCode } from '../failure.js';
import { addFilter, addRule } from './filter-arguments.js';
import { repeatable } from './global-options.js';
import { type ShippingFlags, addShippingOptions, secretInUse, shippingOptions } from './shipping-options.js';
import type { Invocation } from '../invocation.js';
import { describePlugins } from '../output/plugin-help.js';
import { readSecretFile } from '../secrets/secret-file.js';
import { count, elapsed, formatSize } from '../output/wording.js';

/** As commander gives them. */
export interface ArchiveFlags extends ShippingFlags {
  output?: string;
  encrypt?: boolean;
  outputSecretFile?: string;
  filter?: FilterSpec[];
  rule?: PackRule[];
  exclude?: string[];
  cache?: string;
  threads?: number;
}

/** One archive to write. */
export interface ArchivePlan {
  output: string;
  encrypt?: boolean;
  outputSecretFile?: string;
  options: WithCacheFolder<PackOptions>;
}

function parseThreads(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number, 1 or more.');
  return Number(text);
}

/** Declares `ArchiveFlags`, apart from the output. */
export function addArchiveOptions(command: Command, cli: Invocation): Command {
  return addShippingOptions(command)
    .option('--encrypt', 'encrypt contents and names with the secret')
    .option('--output-secret-file <file>', "encrypt with this secret, and not with the input's")
    .option(
      '--filter <id[:option=value]>',
      'the next filter of the chain (repeatable; default: deflate)',
      addFilter,
    )
    .option('--rule <glob=filter>', 'another chain for the files that match (repeatable)', addRule)
    .option('--exclude <glob>', 'leave out what matches (repeatable)', repeatable)
    .option('--cache <folder>', "keep the inputs' hashes there, so that unchanged files need not be read")
    .option('--threads <count>', 'use at most so many threads (default: one for each core)', parseThreads)
    .addHelpText('after', () => describePlugins(cli.plugins));
}

/** What the flags ask for, over what a project says. */
export function planArchive(flags: ArchiveFlags, project: Partial<ArchivePlan> = {}): ArchivePlan {
  const output = flags.output ?? project.output;
  if (!output || output === '-') throw new UsageError('Name the archive to write, with -o <file>.');
  const { filters, rules = [], exclude = [] } = project.options ?? {};
  return {
    output,
    encrypt: flags.encrypt || flags.outputSecretFile !== undefined || project.encrypt,
    outputSecretFile: flags.outputSecretFile,
    options: {
      ...project.options,
      filters: flags.filter ?? filters,
      rules: [...(flags.rule ?? []), ...rules],
      exclude: [...(flags.exclude ?? []), ...exclude],
      ...shippingOptions(flags),
      cache: flags.cache,
      threads: flags.threads,
    },
  };
}

/** Has the library judge the options on an empty source, so that a slip shows before a prompt or a long wait. */
export async function checkUsage({ encrypt, options }: ArchivePlan, cli: Invocation): Promise<void> {
  const { format, filters, rules, exclude } = options;
  if (format === undefined && !filters && !rules?.length && !exclude?.length) return;
  const nowhere = { async write() {}, async close() {}, async abort() {} };
  const secret = encrypt ? generateKey() : undefined;
  try {
    const source = new MemorySource({ sample: '' });
    await pack(source, nowhere, { format, filters, rules, exclude, secret, plugins: cli.plugins });
  } catch (error) {
    if (hasCode(error, 'ERR_VFS_SECRET')) throw new UsageError(`${error.message} Add --encrypt.`);
    if (hasCode(error, 'EINVAL') || hasCode(error, 'ERR_VFS_UNSUPPORTED'))
      throw new UsageError(error.message);
    // Anything else is no fault of the command line, and the real run reports it if it matters.
  }
}

/** The library's options for a plan. A secret that is at hand encrypts nothing unless the plan says so. */
export async function writingOptions(plan: ArchivePlan, cli: Invocation): Promise<ArchivePlan['options']> {
  const options = { ...cli.openOptions, ...plan.options, ...secretInUse(cli), secret: undefined };
  if (plan.outputSecretFile !== undefined)
    return { ...options, secret: readSecretFile(plan.outputSecretFile) };
  if (plan.encrypt) return { ...options, secret: await cli.secretForWriting(plan.output) };
  return options;
}

/** Prints the result of a plan, and then a command's own `lines`. */
export function printSummary(plan: ArchivePlan, result: PackResult, lines: string[], cli: Invocation): void {
  const { files, size, storedSize, duplicates, reused } = result;
  const encrypted = Boolean(plan.encrypt);
  const ratio = size > storedSize ? ` (${Math.round((100 * storedSize) / size)}%)` : '';
  const kind = encrypted ? 'encrypted' : 'not encrypted';
  cli.report({ output: plan.output, encrypted, ...result }, [
    `Wrote ${plan.output} in ${elapsed()}: ${count(files, 'file')}, ${formatSize(size)} stored in ${formatSize(storedSize)}${ratio}, ${kind}.`,
    ...(duplicates > 0 ? [`${count(duplicates, 'duplicate')} took no room.`] : []),
    ...(plan.options.update ? [`Kept ${count(reused, 'file')} from the previous archive.`] : []),
    ...lines,
  ]);
}
