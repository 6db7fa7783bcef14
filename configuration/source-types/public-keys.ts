import type { OptionValue } from '../../lib/plugins/options.js';
import type { PublicKeys } from '../../lib/plugins/publishing.js';
import { splitList } from '../grammar/attributes.js';
import type { BuiltInContext } from '../source-opener.js';

/** A configuration is not signed, so its `PublicKey` never takes the place of the caller's. */
export function keysFor(attribute: OptionValue | undefined, context: BuiltInContext): PublicKeys | undefined {
  return context.publicKey ?? (attribute === undefined ? undefined : splitList(attribute));
}
