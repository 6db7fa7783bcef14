const TURN_MS = 10;

/** Runs long work, and lets the event loop have a turn between its steps now and then. */
export async function runInTurns<Result>(
  steps: Generator<void, Result>,
  signal: AbortSignal | undefined,
): Promise<Result> {
  for (let lastTurn = performance.now(); ;) {
    signal?.throwIfAborted();
    const step = steps.next();
    if (step.done) return step.value;
    if (performance.now() - lastTurn <= TURN_MS) continue;
    await new Promise((resolve) => setTimeout(resolve));
    lastTurn = performance.now();
  }
}
