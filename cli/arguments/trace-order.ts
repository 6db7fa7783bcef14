import { measureJson } from '../../lib/json/json-size.js';
import { readTextFile, unusableFile } from './text-file.js';

/** Two for each read. */
const MOST_OBJECTS = 2_000_000;

interface TraceEvent {
  ts?: number;
  args?: { path?: unknown };
}

/** The paths in a Chrome trace, in the order of their first use. The format allows a bare list of events too. */
export function readTraceOrder(path: string): string[] {
  const text = readTextFile('trace', path);
  if (measureJson(text).objects > MOST_OBJECTS)
    throw unusableFile(
      'trace',
      path,
      `it has over ${MOST_OBJECTS} objects. Record a shorter one`,
      'ERR_VFS_LIMIT',
    );
  let events: unknown;
  try {
    const trace = JSON.parse(text);
    events = trace?.traceEvents ?? trace;
  } catch (error) {
    throw unusableFile('trace', path, `it is not JSON (${(error as Error).message})`);
  }
  const reads = (Array.isArray(events) ? (events as TraceEvent[]) : [])
    .filter((event) => typeof event?.args?.path === 'string')
    .sort((a, b) => (a.ts ?? 0) - (b.ts ?? 0));
  if (reads.length === 0) {
    throw unusableFile('trace', path, 'it records no reads. It needs "traceEvents" that have "args.path"');
  }
  return [...new Set(reads.map((event) => event.args!.path as string))];
}
