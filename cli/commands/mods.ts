import type { Command } from 'commander';
import { readFile, stat, writeFile } from 'node:fs/promises';
import {
  type FileSource,
  type ModInfo,
  type ModProfile,
  type ModsSource,
  VfsError,
  type Warning,
  openMods,
  openSource,
  toText,
} from '../../index.js';
import { innerSources } from '../../packager-ui/server/encryption.js';
import { parseProvides } from '../../sources/mods/provided.js';
import { repeatable } from '../arguments/global-options.js';
import { UsageError } from '../failure.js';
import type { Invocation } from '../invocation.js';
import { count, table } from '../output/wording.js';

interface ModsFlags {
  manifest?: string;
  unwrap?: boolean;
  loadOrder?: string;
  provides?: string[];
}

/** What is done before the mods are shown, in this order. */
interface Changes {
  uninstall?: string[];
  install?: string[];
  profile?: string;
  enable?: string[];
  disable?: string[];
  saveProfile?: string;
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
    return openMods(from, {
      ...cli.openOptions,
      ...flags,
      provides: parseProvides(flags.provides ?? []),
      onWarning,
    });
  if (Object.keys(flags).length > 0)
    throw new UsageError(
      '--manifest, --provides, --unwrap and --load-order are for a folder. A configuration has its own.',
    );
  return cli.unlock(from, (options) => openSource(from, { ...options, onWarning }));
}

async function readProfile(path: string): Promise<ModProfile> {
  const text = toText(await readFile(path));
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new VfsError('EINVAL', `The profile "${path}" is not JSON. ${(cause as Error).message}`, {
      path,
      cause,
    });
  }
}

/** Choices are saved together, so a wrong name among them changes none. */
async function change(sources: ModsSource[], changes: Changes, cli: Invocation): Promise<void> {
  const { uninstall = [], install = [], profile, enable = [], disable = [], saveProfile } = changes;
  if (Object.values(changes).every((value) => value === undefined) || sources.length === 0) return;
  if (sources.length > 1)
    throw new UsageError('The configuration has several Mods sources. Give the folder of one.');
  const [mods] = sources;
  const wanted = profile === undefined ? undefined : await readProfile(profile);
  for (const name of uninstall) await mods.uninstall(name);
  for (const file of install) await mods.install(file);
  for (const id of wanted === undefined ? [] : mods.applyProfile(wanted).missing)
    cli.terminal.warn({ message: `The profile names "${id}", which is not installed.` });
  for (const name of enable) mods.enable(name);
  for (const name of disable) mods.disable(name);
  if (wanted || enable.length + disable.length > 0) await mods.saveOrder();
  if (saveProfile !== undefined) await writeFile(saveProfile, `${JSON.stringify(mods.profile, null, 2)}\n`);
}

function rowOf({ name, manifest, reason }: ModInfo): string[] {
  const state = !reason ? 'loaded' : reason.isFault ? 'left out' : reason.code;
  const identity = [manifest?.id, manifest?.version].filter(Boolean).join(' ');
  return [state, name, identity, !reason || reason.code === 'disabled' ? '' : reason.message];
}

function report(source: FileSource, from: string, warnings: Warning[], cli: Invocation): void {
  const sources = modsSourcesIn(source);
  const mods = sources.flatMap((one) => one.mods);
  // The table gives the reasons of those that are not loaded, as they are after the changes.
  for (const warning of warnings)
    if (!/^The mod ".*" is left out\./.test(warning.message)) cli.terminal.warn(warning);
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
    .summary('show, install and switch mods')
    .description(
      'Prints every mod in load order, so the last wins, with its state and the reason. Exits with 1 if one is left out for a fault.',
    )
    .argument('<folder>', 'a folder of mods, or a configuration XML')
    .option('--manifest <file>', 'the manifest in each mod, such as mod.json')
    .option('--unwrap', 'mount a wrapped mod from inside its extra top folders')
    .option('--load-order <file>', 'the load-order file (default: load-order.txt in the folder)')
    .option(
      '--provides <id=version>',
      'what the game supplies, for mods to depend on (repeatable)',
      repeatable,
    )
    .option(
      '--install <file>',
      'check a mod and copy it in, in place of its older version (repeatable)',
      repeatable,
    )
    .option('--uninstall <mod>', 'delete a mod (repeatable)', repeatable)
    .option('--enable <mod>', 'switch a mod on, and save that (repeatable)', repeatable)
    .option('--disable <mod>', 'switch a mod off, and save that (repeatable)', repeatable)
    .option('--profile <file>', 'take up the order and choices in a profile, and save them')
    .option('--save-profile <file>', 'write the order and choices as a profile')
    .action(async (from: string, given: ModsFlags & Changes) => {
      const { uninstall, install, profile, enable, disable, saveProfile, ...flags } = given;
      const warnings: Warning[] = [];
      const source = await openWithMods(from, flags, cli, (warning) => warnings.push(warning));
      try {
        const changes = { uninstall, install, profile, enable, disable, saveProfile };
        await change(modsSourcesIn(source), changes, cli);
        report(source, from, warnings, cli);
      } finally {
        await source.close();
      }
    });
}
