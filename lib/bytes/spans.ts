/** The bytes from `start` up to `end`. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** The index of the first of these ordered, separate spans that ends after `offset`. */
export function firstAfter(spans: readonly Span[], offset: number): number {
  let low = 0;
  for (let high = spans.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (spans[middle].end > offset) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Those of these ordered, separate spans that share a byte with `span`. */
export function overlapping<S extends Span>(spans: readonly S[], { start, end }: Span): S[] {
  const first = firstAfter(spans, start);
  let last = first;
  while (start < end && spans[last]?.start < end) last++;
  return spans.slice(first, last);
}
