import type { FileSource } from '../../lib/file-source.js';
import { fold } from '../../lib/paths/fold.js';
import { mountedIn } from '../../lib/services/source-facts.js';
import type { Warning } from '../../lib/source-values.js';
import { isArchive } from '../input/inventory.js';
import type { RuleOptions } from './rule.js';
import { Shipment } from './shipment.js';

/**
 * The rule for the two versions of a patch. The older one has shipped already, so nothing of it is warned of, and players
 * have all that its archives hold. It need not be a configuration, so `layers` applies to it only where it fits.
 */
export function shipmentsOf(
  [older, newer]: readonly FileSource[],
  options: RuleOptions,
  warn: (warning: Warning) => void,
): [older: Shipment, newer: Shipment] {
  const names = mountedIn(older)?.map(({ name }) => fold(name));
  const fitsOlder = [options.layers ?? []].flat().every((name) => names?.includes(fold(String(name))));
  const without = { ...options, layers: undefined };
  return [
    new Shipment(older, fitsOlder ? options : without, () => {}, isArchive),
    new Shipment(newer, fitsOlder && names && !mountedIn(newer) ? without : options, warn),
  ];
}
