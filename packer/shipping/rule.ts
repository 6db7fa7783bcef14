// What ships is one rule. A build applies it through a `Shipment`, and a server through `shippedView`.
import type { FileSource } from '../../lib/file-source.js';
import { ProjectSource } from '../project/project-source.js';
import { type LayerChoice, chooseLayers } from './own-state.js';
import { type PrivacyOptions, PrivateFiles, type ShippingOptions } from './private-files.js';

/** What the rule depends on. */
export type RuleOptions = ShippingOptions & PrivacyOptions;

/** Which layers of a source ship, and which of their files. A project adds what its own file says. */
export function ruleFor(source: FileSource, options: RuleOptions): LayerChoice & { files: PrivateFiles } {
  const project = source instanceof ProjectSource ? source.shipping : undefined;
  const { ships, withheld } = chooseLayers(source, options.layers);
  return {
    ships,
    withheld: [...withheld, ...(project?.withheld ?? [])],
    files: new PrivateFiles({ ...options, allow: [options.allow ?? [], project?.allow ?? []].flat() }),
  };
}
