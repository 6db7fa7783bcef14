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

/** The same bytes as ordered, separate spans. */
export function merged(spans: readonly Span[]): Span[] {
  const result: { start: number; end: number }[] = [];
  for (const { start, end } of [...spans].sort((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else if (start < end) result.push({ start, end });
  }
  return result;
}

/** What is left of `span` without these ordered, separate ones. */
export function without(span: Span, others: readonly Span[]): Span[] {
  const rest: Span[] = [];
  let { start } = span;
  for (const other of [...others, { start: span.end, end: span.end }]) {
    if (other.start > start) rest.push({ start, end: Math.min(other.start, span.end) });
    start = other.end;
    if (start >= span.end) break;
  }
  return rest;
}

export const totalOf = (spans: readonly Span[]): number =>
  spans.reduce((sum, { start, end }) => sum + end - start, 0);

export const spanOf = ({ offset, length }: { offset: number; length: number }): Span => ({
  start: offset,
  end: offset + length,
});
