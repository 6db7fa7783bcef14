import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { LiveRead } from '../../server/live-protocol.js';
import { duration } from '../wording.js';

const COLUMNS = 500;
const MOST_LANES = 6;

/** When the first of some reads began, and how long it was until the last one ended. */
export function spanOf(reads: LiveRead[]): { start: number; length: number } {
  const start = reads.reduce((least, read) => Math.min(least, read[3]), Infinity);
  return { start, length: reads.reduce((most, read) => Math.max(most, read[3] + read[4] - start), 1) };
}

/** For each layer, a line that is drawn wherever it was being read. */
function lanesOf(reads: LiveRead[]): [layer: string, line: string][] {
  const { start, length } = spanOf(reads);
  const columnAt = (time: number): number =>
    Math.min(COLUMNS - 1, Math.floor(((time - start) / length) * COLUMNS));
  const lanes = new Map<string, Uint8Array>();
  for (const [, layer, , began, took] of reads) {
    const name = lanes.has(layer) || lanes.size < MOST_LANES ? layer : 'Other layers';
    if (!lanes.has(name)) lanes.set(name, new Uint8Array(COLUMNS));
    lanes.get(name)!.fill(1, columnAt(began), columnAt(began + took) + 1);
  }
  return [...lanes].map(([name, busy]) => [
    name,
    [...busy].map((isBusy, x) => (isBusy ? `M${x} 0.5h1` : '')).join(''),
  ]);
}

export function Timeline({ reads }: { reads: LiveRead[] }): VNode | null {
  const [lanes, { start, length }] = useMemo(() => [lanesOf(reads), spanOf(reads)] as const, [reads]);
  return reads.length === 0 ? null : (
    <div class="timeline" role="img" aria-label="Timeline of the reads, by layer">
      {lanes.map(([name, line]) => [
        <span class="clip" title={name}>
          {name}
        </span>,
        <svg viewBox={`0 0 ${COLUMNS} 1`} preserveAspectRatio="none">
          <path d={line} />
        </svg>,
      ])}
      <span />
      <div class="spread muted">
        {[0, 0.25, 0.5, 0.75, 1].map((part) => (
          <span>{duration(start + part * length)}</span>
        ))}
      </div>
    </div>
  );
}
