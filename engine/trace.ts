import type { FileSource } from '../index.js';
import { assertSource } from './assert-source.js';

/** One read of a file, or of a part of one. */
export interface TracedRead {
  /** The plain path, even if the file was asked for through a defined one. */
  path: string;
  /** The name of the innermost source that served it. */
  layer: string;
  offset: number;
  bytes: number;
  /** Milliseconds since the trace began. */
  start: number;
  duration: number;
}

/** Chrome's trace format, which Perfetto and `jade-vfs pack --order` read. Times are in microseconds. */
export interface ChromeTrace {
  traceEvents: {
    name: string;
    cat: string;
    ph: 'X';
    ts: number;
    dur: number;
    pid: number;
    tid: number;
    args: { path: string; layer: string; offset: number; bytes: number };
  }[];
}

const microseconds = (milliseconds: number): number => Math.round(milliseconds * 1000);

/** Records the reads that are made through a source, from now until `stop()`. */
export class Trace {
  readonly #reads: TracedRead[] = [];
  readonly #stop: () => void;

  constructor(source: FileSource) {
    assertSource(source, 'new Trace');
    const origin = performance.now();
    this.#stop = source.onRead(({ path, source: layer, offset, bytes, start, duration }) => {
      this.#reads.push({ path, layer: layer.name, offset, bytes, start: start - origin, duration });
    });
  }

  /** The reads that have finished, in the order in which they began. */
  get reads(): TracedRead[] {
    return [...this.#reads].sort((a, b) => a.start - b.start);
  }

  /** Each file once, in first-use order: the `order` option of `pack`. */
  get paths(): string[] {
    return [...new Set(this.reads.map(({ path }) => path))];
  }

  /** What was recorded stays. */
  stop(): void {
    this.#stop();
  }

  /** So `JSON.stringify(trace)` is a trace file. */
  toJSON(): ChromeTrace {
    // Viewers drop events that overlap on one thread, so reads that ran together each get a lane.
    const laneEnds: number[] = [];
    const traceEvents = this.reads.map(({ start, duration, ...args }) => {
      const [ts, dur] = [microseconds(start), microseconds(duration)];
      const free = laneEnds.findIndex((end) => end <= ts);
      const lane = free < 0 ? laneEnds.length : free;
      laneEnds[lane] = ts + dur;
      return { name: args.path, cat: 'jade-vfs', ph: 'X' as const, ts, dur, pid: 1, tid: lane + 1, args };
    });
    return { traceEvents };
  }
}
