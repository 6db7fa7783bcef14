import type { Bytes } from '../../lib/bytes/bytes.js';
import type { Span } from '../../lib/bytes/spans.js';

/** Where the fetched ranges of one version of a file are kept, in segments, so that none is fetched twice. */
export interface KeptRanges {
  /** Why bytes were last dropped that had only just been added. */
  readonly damage?: Error | undefined;
  has(offset: number): boolean;
  /** Whether an earlier visit stored this byte. */
  hadAtStart(offset: number): boolean;
  /** The segments that hold some of a span, in order. */
  under(span: Span): Span[];
  /** The next offset at which a segment starts or ends. A span that crosses none is all kept or not at all. */
  edgeAfter(offset: number): number;
  /** `undefined` unless the span lies in one segment, and that is whole. */
  read(span: Span): Promise<Bytes | undefined>;
  /** Stores bytes in the background. They must not change. */
  add(start: number, bytes: Uint8Array): void;
  /** What was added so far is what a mount reads. */
  mounted(): void;
  /** Drops all that touches a span. */
  drop(span: Span): void;
  /** Drops the version, and stores no more of it. */
  forget(): void;
  /** Resolves once all that was added is stored, and all that was dropped is gone. */
  saved(): Promise<void>;
}
