import type { WriteStream } from 'node:tty';
import { type Progress, printable } from '../../index.js';
import { formatSize } from './wording.js';

const REDRAW_MS = 100;
const BAR_WIDTH = 20;
const ERASE_LINE = '\r\x1b[K';

/** The end of a text that fits. Any character beyond the alphabetic scripts is taken to be two columns wide. */
function lastColumns(text: string, columns: number): string {
  let kept = '';
  for (const character of [...text].reverse()) {
    columns -= character < '\u1100' ? 1 : 2;
    if (columns < 0) break;
    kept = character + kept;
  }
  return kept;
}

/** One line of a terminal, drawn over and over. It never wraps, or it could not be erased. */
export class ProgressBar {
  #drawnAt: number | undefined;

  constructor(
    private readonly label: string,
    private readonly screen: WriteStream,
  ) {}

  update({ loaded, total, path = '', phase }: Progress): void {
    const now = performance.now();
    if (this.#drawnAt !== undefined && now - this.#drawnAt < REDRAW_MS) return;
    this.#drawnAt = now;
    const share = total > 0 ? Math.min(1, loaded / total) : 1;
    const bar = '#'.repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '-');
    const percent = String(Math.floor(share * 100)).padStart(3);
    const columns = (this.screen.columns || 80) - 1;
    const label = phase ? phase[0].toUpperCase() + phase.slice(1) : this.label;
    const figures = `${label} [${bar}] ${percent}% of ${formatSize(total)}  `.slice(0, columns);
    this.screen.write(ERASE_LINE + figures + lastColumns(printable(path), columns - figures.length));
  }

  clear(): void {
    if (this.#drawnAt !== undefined) this.screen.write(ERASE_LINE);
    this.#drawnAt = undefined;
  }
}
