import type { CommonOptions } from '../lib/plugins/plugin.js';
import type { Warning } from '../lib/source-values.js';

/** Passes one call's progress and warnings on to its caller, and keeps the warnings for its result. */
export class Reporter {
  readonly warnings: Warning[] = [];
  readonly #warned = new Set<string>();
  #loaded = 0;
  #total = 0;

  constructor(private readonly options: CommonOptions) {}

  /** Opening an archive and listing it warn of the same entries. Each is passed on once. */
  readonly warn = (warning: Warning): void => {
    const key = `${warning.source}\0${warning.message}`;
    if (this.#warned.has(key)) return;
    this.#warned.add(key);
    this.warnings.push(warning);
    this.options.onWarning?.(warning);
  };

  /** Adds the items' bytes to the work that is to be done, and returns how many they are. */
  expect(items: readonly { size: number }[]): number {
    const bytes = items.reduce((total, item) => total + item.size, 0);
    this.#total += bytes;
    return bytes;
  }

  readonly advance = ({ path }: { path: string }, bytes: number): void => {
    this.#loaded += bytes;
    this.options.onProgress?.({ loaded: this.#loaded, total: this.#total, path });
  };
}
