/** Holds async reads until they are let through. */
export class ReadGate {
  #isHolding = false;
  readonly #waiting = new Set<{ path: string; go(): void }>();

  constructor(private readonly onHeld: () => void) {}

  /** Oldest first. */
  get waiting(): string[] {
    return [...this.#waiting].map(({ path }) => path);
  }

  /** An abort ends the wait, and the read then rejects as it always does. */
  pass(path: string, signal: AbortSignal | undefined): Promise<void> | undefined {
    if (!this.#isHolding || signal?.aborted) return undefined;
    return new Promise((resolve) => {
      const go = (): void => {
        this.#waiting.delete(read);
        signal?.removeEventListener('abort', go);
        resolve();
      };
      const read = { path, go };
      this.#waiting.add(read);
      signal?.addEventListener('abort', go);
      this.onHeld();
    });
  }

  set(isHolding: boolean, steps = 0): void {
    this.#isHolding = isHolding;
    for (const { go } of [...this.#waiting].slice(0, isHolding ? steps : Infinity)) go();
  }
}
