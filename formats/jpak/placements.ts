import type { BlobRecord } from '../../filters/blob/stored-blob.js';
import { corrupt } from '../../lib/errors.js';
import { Column } from './column.js';
import { BINDING_SIZE, type Chain, NO_BINDING, hashTableSize } from './layout.js';
import type { Sections } from './sections.js';

/** Where blobs lie and what is recorded of them, one row each. The index has such columns, and so do two lists beside it. */
export class Placements {
  readonly #starts: Column;
  readonly #sizes: Column[];
  readonly #deltaSizes: Column;
  readonly #checksums: Column;
  readonly #bindings: Column;

  /** Offsets count from `origin`, and no blob reaches past `end`. */
  constructor(
    count: number,
    sections: Sections,
    private readonly origin: number,
    private readonly end: number,
  ) {
    const column = (tag: string): Column => new Column(sections.get(tag)?.[0], count);
    this.#starts = column('strt');
    this.#sizes = (sections.get('size') ?? []).map((planes) => new Column(planes, count));
    this.#deltaSizes = column('dlen');
    this.#checksums = column('csum');
    this.#bindings = column('bind');
  }

  record(row: number, chain: Chain): BlobRecord {
    const sizes = new Array<number>(chain.filters.length + 1);
    for (let stage = 0; stage < sizes.length; stage++) sizes[stage] = this.#sizes[stage]?.get(row) ?? 0;
    if (chain.delta) sizes[0] = this.#deltaSizes.get(row);
    else if (chain.hashed) sizes[0] += hashTableSize(sizes[0]);
    const checksum = chain.checksummed ? this.#checksums.get(row) : undefined;
    const binding = this.#bindings.isAbsent ? NO_BINDING : this.#bindings.bytes(row, BINDING_SIZE);
    return { sizes, checksum, binding };
  }

  /** Where a blob of `length` stored bytes starts. */
  offset(row: number, length: number): number {
    const offset = this.origin + this.#starts.get(row);
    if (offset + length > this.end) throw corrupt('Its bytes lie outside the archive');
    return offset;
  }
}
