import type { Span } from '../../lib/bytes/spans.js';

/** About what a broadband line carries in the time of a round trip. Across more, a new request is cheaper. */
const LARGEST_GAP = 256 * 1024;
/** Unwanted bytes that may be fetched: for each wanted one, and for each request that would be made otherwise. */
const WASTE = { perByte: 1 / 16, perRequest: 2000 };

/**
 * Groups separate spans into requests, in order. The smallest gaps are bridged first, for as long as the waste allows.
 * `costOf` gives the unwanted bytes that a request for two spans would fetch, or `Infinity` if none can have both.
 */
export function planRequests<S extends Span>(spans: S[], costOf: (first: S, second: S) => number): S[][] {
  spans.sort((a, b) => a.start - b.start);
  const gaps = spans.map((span, index) => ({
    index,
    size: index === 0 ? Infinity : costOf(spans[index - 1], span),
  }));
  let allowance = 0;
  for (const { index, size } of gaps)
    allowance += WASTE.perByte * (spans[index].end - spans[index].start) + (size > 0 ? WASTE.perRequest : 0);
  const starts = gaps
    .sort((a, b) => Math.sign(a.size - b.size) || 0)
    .filter(({ size }) => size > LARGEST_GAP || (allowance -= size) < 0)
    .map(({ index }) => index)
    .sort((a, b) => a - b);
  return starts.map((start, step) => spans.slice(start, starts[step + 1]));
}
