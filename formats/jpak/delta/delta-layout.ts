// A delta: its head, steps of three numbers each, and then all the literal bytes. docs/format.md is the specification.
import { RecordLayout } from '../../../lib/bytes/record-layout.js';

export const DELTA_HEAD = new RecordLayout({ baseSize: 'u64', stepsSize: 'u32' });

/** A reader holds the steps in memory, so the format bounds them. */
export const MOST_STEPS_SIZE = 2 ** 24;

/** The section `dlst`, which a place of the archive's own follows. */
export const DELTA_LIST = new RecordLayout({ count: 'u32', size: 'u64' });

/** How much of its SHA-256 names a base in the list of deltas. The result is checked against a whole one. */
export const BASE_HASH_SIZE = 8;
