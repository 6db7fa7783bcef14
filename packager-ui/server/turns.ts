const TURN_EVERY_MS = 20;

/** For a long loop that never waits by itself, so that other calls and a cancellation are heard meanwhile. */
export function takingTurns(signal: AbortSignal | undefined): { isDue(): boolean; take(): Promise<void> } {
  let dueAt = Date.now() + TURN_EVERY_MS;
  return {
    isDue: () => Date.now() > dueAt,
    async take() {
      await new Promise(setImmediate);
      signal?.throwIfAborted();
      dueAt = Date.now() + TURN_EVERY_MS;
    },
  };
}
