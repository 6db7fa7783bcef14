import { createDelta } from 'fossil-delta';

const DIGITS = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz~';

/** The next `length` bytes of the target. They are those at `source` in the base, or without one, new. */
export interface Match {
  source: number | undefined;
  length: number;
}

/** Reads Fossil's delta format: the size, then `length@offset,` for a copy and `length:bytes` for new bytes, until `checksum;`. */
export function* findMatches(base: Uint8Array, target: Uint8Array): Generator<Match> {
  const delta = createDelta(base, target);
  let at = 0;
  /** Passes over the mark after the number too. */
  const nextNumber = (): number => {
    let value = 0;
    for (let digit; (digit = DIGITS.indexOf(String.fromCharCode(delta[at++]))) >= 0;)
      value = value * 64 + digit;
    return value;
  };
  for (nextNumber(); ;) {
    const length = nextNumber();
    const mark = String.fromCharCode(delta[at - 1]);
    if (mark === ';') return;
    if (mark === ':') at += length;
    yield { source: mark === '@' ? nextNumber() : undefined, length };
  }
}
