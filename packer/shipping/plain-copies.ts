import type { FileSource } from '../../lib/file-source.js';
import { familyOf, mountedIn } from '../../lib/services/source-facts.js';
import { lossOfSecrecy, refuseLosses } from '../../updates/release-rules.js';
import { chooseLayers } from './own-state.js';
import type { ShippingOptions } from './private-files.js';

/** Fails if a source that ships is encrypted. The last input is the one that `layers` picks from. */
export function refusePlainCopy(
  inputs: readonly FileSource[],
  { layers }: ShippingOptions,
  isEncrypted: (source: FileSource) => boolean,
): void {
  const shipped = inputs.flatMap((input) => {
    if (!mountedIn(input)) return familyOf(input);
    return familyOf(input).filter(chooseLayers(input, input === inputs.at(-1) ? layers : undefined).ships);
  });
  const source = shipped.find(isEncrypted);
  if (source) refuseLosses([lossOfSecrecy(`"${source.name}" is encrypted`)]);
}
