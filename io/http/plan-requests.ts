import type { Piece } from './pieces.js';

/** About what a broadband line carries in the time of a round trip. Across more, a new request is cheaper. */
const LARGEST_GAP = 256 * 1024;
/** Unwanted bytes that may be fetched for each wanted one. */
const MOST_WASTE = 2;

/**
 * Groups pieces into requests, in order. The smallest gaps are bridged first, for as long as the waste allows. `costOf`
 * gives the unwanted bytes that a request for two pieces would fetch, or `Infinity` if none can have both.
 */
export function planRequests(pieces: Piece[], costOf: (first: Piece, second: Piece) => number): Piece[][] {
  pieces.sort((a, b) => a.start - b.start);
  const gaps = pieces.map((piece, index) => ({
    index,
    size: index === 0 ? Infinity : costOf(pieces[index - 1], piece),
  }));
  let allowance = 0;
  for (const piece of pieces) if (piece.users > 0) allowance += MOST_WASTE * (piece.end - piece.start);
  const starts = gaps
    .sort((a, b) => Math.sign(a.size - b.size) || 0)
    .filter(({ size }) => size > LARGEST_GAP || (allowance -= size) < 0)
    .map(({ index }) => index)
    .sort((a, b) => a - b);
  return starts.map((start, step) => pieces.slice(start, starts[step + 1]));
}
