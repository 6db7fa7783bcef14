// A deflate block that is as long as its plain form is stored. So a blob can be inflated under the chain that was signed.
import { AES_ID } from '../../filters/aes/aes-type.js';
import { BlockFilter } from '../../filters/block/block-filter.js';
import type { FilterCapabilities } from '../../filters/block/capabilities.js';
import { DeflateFilter } from '../../filters/deflate/deflate-filter.js';
import type { Sink } from '../../formats/jpak/sink.js';
import type { Filter } from '../../lib/plugins/filter.js';
import type { ReadOptions } from '../../lib/streams/virtual-stream.js';
import { type StoredContent, isDelta, rangeOf } from '../contents.js';
import { type Placed, type Reuse, encodeReused, isEncodedAlike, writeReused } from '../reuse.js';
import { type Form, formOf } from './form.js';

/** Writes what deflate would if no block shrank. */
class StoringFilter extends BlockFilter {
  static override readonly capabilities: FilterCapabilities = {
    leavesInputAlone: true,
    ignoresBinding: true,
  };
  readonly id = 'deflate';

  encode(block: Uint8Array): Uint8Array {
    return block;
  }

  decode(block: Uint8Array): Uint8Array {
    return block;
  }
}

const storing = new StoringFilter();
const isDeflate = (filter: Filter): boolean => filter.constructor === DeflateFilter;

/** A chain with a plugin's filter stays as it was published, since a game may have only that filter's decoder. */
function canInflate(content: StoredContent): boolean {
  const filters = content.index.filtersOf(content.files[0]);
  return (
    !isDelta(content) &&
    filters.some(isDeflate) &&
    filters.every((one) => isDeflate(one) || one.id === AES_ID)
  );
}

/** How many bytes deflate saves. */
function savingIn({ index, files: [file] }: StoredContent): number {
  const { sizes } = index.recordOf(file);
  return index
    .filtersOf(file)
    .reduce((sum, filter, stage) => sum + (isDeflate(filter) ? sizes[stage] - sizes[stage + 1] : 0), 0);
}

/** Whether a blob is compressed, or not, as an install in this form has it. */
export const isInForm = (content: StoredContent, { compact }: Form): boolean =>
  !canInflate(content) || (compact ? formOf(content.index).compact : savingIn(content) === 0);

/** About how many bytes a published blob takes once it is installed. */
export const installedSizeOf = (content: StoredContent, { compact }: Form): number =>
  rangeOf(content).length + (compact || !canInflate(content) ? 0 : savingIn(content));

/** Writes the wanted blob as an install in this form has it. End with the sink's `flush`. */
export function writeInForm(reuse: Reuse, form: Form, sink: Sink, options: ReadOptions): Promise<Placed> {
  const { wanted, from } = reuse;
  if (!canInflate(wanted) || (isEncodedAlike(reuse) && isInForm(from, form)))
    return writeReused(reuse, sink, options);
  const filters = wanted.index.filtersOf(wanted.files[0]);
  return encodeReused(
    reuse,
    filters.map((one) => (isDeflate(one) && !form.compact ? storing : one)),
    sink,
    options,
  );
}
