// How figures and tables are written for people. Programs get exact values from --json.
import { printable } from '../../index.js';

export { count } from '../../packager-ui/count.js';
export { formatSize } from '../../packager-ui/format-size.js';

/** The time since the command started. */
export function elapsed(): string {
  return `${(performance.now() / 1000).toFixed(1)} s`;
}

/** Lines up the cells of rows. The first `numbers` columns are aligned to the right. */
export function table(rows: readonly string[][], { indent = '', numbers = 0 } = {}): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of cells) {
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  }
  const pad = (cell: string, column: number, row: string[]): string => {
    if (column < numbers) return cell.padStart(widths[column]);
    return column === row.length - 1 ? cell : cell.padEnd(widths[column]);
  };
  return cells.map((row) => indent + row.map(pad).join('  '));
}

/** The start of a list that may be very long. */
export function firstFew(lines: readonly string[], indent = '', most = 20): string[] {
  const rest = lines.length > most ? [`… and ${lines.length - most} more; --json lists them all`] : [];
  return [...lines.slice(0, most), ...rest].map((line) => indent + line);
}
