// The options with which pack, diff and serve ship other files than the default ones.
import type { Command } from 'commander';
import type { PackOptions } from '../../index.js';
import type { CliContext } from '../cli-context.js';
import { repeatable } from './global-options.js';

/** As commander gives them. */
export interface ShippingFlags {
  allow?: string[];
  layer?: string[];
}

/** Declares `ShippingFlags`. */
export function addShippingOptions(command: Command): Command {
  return command
    .option(
      '--allow <glob>',
      'ship what matches, though it looks private, as .env does (repeatable)',
      repeatable,
    )
    .option(
      '--layer <name>',
      'ship only this source of a configuration (repeatable; default: all but saves, mods and DevServer)',
      repeatable,
    );
}

/** What the flags ask for. A project's source knows its own `allow`. */
export const shippingOptions = ({ allow, layer }: ShippingFlags): Pick<PackOptions, 'allow' | 'layers'> => ({
  allow,
  layers: layer,
});

/** Names the command's secret, so that its file stays out even where nothing is encrypted with it. */
export const secretInUse = ({ secret }: CliContext): Pick<PackOptions, 'secrets'> => ({
  secrets: secret === undefined ? undefined : { JADE_VFS_SECRET: secret },
});
