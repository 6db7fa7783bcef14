import type { Command } from 'commander';
import { stat } from 'node:fs/promises';
import {
  type FileSource,
  type ModInfo,
  type ModsSource,
  VfsError,
  type Warning,
  openMods,
  openSource,
} from '../../index.js';
import { innerSources } from '../../packager-ui/server/encryption.js';
import { UsageError } from '../failure.js';
import type { Invocation } from '../invocation.js';
import { count, table } from '../output/wording.js';

interface ModsFlags {
  manifest?: string;
  unwrap?: boolean;
  loadOrder?: string;
}

/** Lowest first. Told by their shape, since the class is loaded only when it is needed. */
function modsSourcesIn(source: FileSource): ModsSource[] {
  return 'saveOrder' in source
    ? [source as ModsSource]
    : innerSources(source).toReversed().flatMap(modsSourcesIn);
}

async function openWithMods(
  from: string,
  flags: ModsFlags,
  cli: Invocation,
  onWarning: (warning: Warning) => void,
): Promise<FileSource> {
  if ((await stat(from).catch(() => {}))?.isDirectory())
    return openMods(from, { ...cli.openOptions, ...flags, onWarning });
  if (Object.keys(flags).length > 0)
    throw new UsageError(
      '--manifest, --unwrap and --load-order are for a folder. A configuration has its own.',
    );
  return cli.unlock(from, (options) => openSource(from, { ...options, onWarning }));
}

function rowOf({ name, manifest, reason }: ModInfo): string[] {
  const state = !reason ? 'loaded' : reason.isFault ? 'left out' : reason.code;
  const identity = [manifest?.id, manifest?.version].filter(Boolean).join(' ');
  return [state, name, identity, !reason || reason.code === 'disabled' ? '' : reason.message];
}

function report(source: FileSource, from: string, warnings: Warning[], cli: Invocation): void {
  const sources = modsSourcesIn(source);
  const mods = sources.flatMap((one) => one.mods);
  // The table gives the reasons of those that are not loaded.
  const explained = new Set<unknown>(mods.flatMap(({ path, reason }) => (reason ? path : [])));
  for (const warning of warnings) if (!explained.has(warning.path)) cli.terminal.warn(warning);
  if (sources.length === 0) {
    const advice = 'Give a folder of mods, or a configuration whose Type="Mods" source is there.';
    throw new VfsError('EINVAL', `"${from}" has no mods folder. ${advice}`, { path: from });
  }
  const loaded = mods.filter(({ enabled }) => enabled).length;
  const faults = mods.filter(({ reason }) => reason?.isFault).length;
  cli.failed = faults > 0;
  cli.report({ ok: !cli.failed, mods: mods.map((mod) => ({ ...mod, error: undefined })) }, [
    ...table(mods.map(rowOf)).map((line) => line.trimEnd()),
    `${count(mods.length, 'mod')}: ${loaded} loaded, ${faults} left out for a fault.`,
  ]);
}

/** `jade-vfs mods` */
export function addModsCommand(program: Command, cli: Invocation): void {
  program
    .command('mods')
    .summary('show the order of mods, and why any is not loaded')
    .description(
      'Prints every mod in load order, so the last wins, with its state and the reason. Exits with 1 if one is left out for a fault.',
    )
    .argument('<folder>', 'a folder of mods, or a configuration XML')
    .option('--manifest <file>', 'the manifest in each mod, such as mod.json')
    .option('--unwrap', 'mount a wrapped mod from inside its extra top folders')
    .option('--load-order <file>', 'the load-order file (default: load-order.txt in the folder)')
    .action(async (from: string, flags: ModsFlags) => {
      const warnings: Warning[] = [];
      const source = await openWithMods(from, flags, cli, (warning) => warnings.push(warning));
      try {
        report(source, from, warnings, cli);
      } finally {
        await source.close();
      }
    });
}
