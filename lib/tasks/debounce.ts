/**
 * Turns a burst of calls to `schedule` into one call of `action`, once none has come for `quietMs`. Calls that come
 * `longestMs` or more after the first no longer put it off, so with 0 it runs `quietMs` after the first.
 */
export class Debounce {
  #timer: ReturnType<typeof setTimeout> | undefined;
  #firstAt = 0;

  constructor(
    private readonly action: () => unknown,
    private readonly quietMs: number,
    private readonly longestMs = Infinity,
  ) {}

  readonly schedule = (): void => {
    if (this.#timer === undefined) this.#firstAt = performance.now();
    else if (performance.now() - this.#firstAt >= this.longestMs) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      this.action();
    }, this.quietMs);
  };

  cancel(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}
