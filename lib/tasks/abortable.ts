const waitersBySignal = /* @__PURE__ */ new WeakMap<AbortSignal, Set<(reason: unknown) => void>>();

/** Thousands of reads may share a signal, and Node warns at its eleventh listener, so they share one of those too. */
function waitersOf(signal: AbortSignal): Set<(reason: unknown) => void> {
  if (!waitersBySignal.has(signal)) {
    waitersBySignal.set(signal, new Set());
    signal.addEventListener('abort', () => waitersOf(signal).forEach((reject) => reject(signal.reason)));
  }
  return waitersBySignal.get(signal)!;
}

/** Settles as `work` does, or rejects with the signal's reason as soon as it is aborted. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    if (signal.aborted) reject(signal.reason);
    const waiters = waitersOf(signal).add(reject);
    void work.then(resolve, reject).then(() => waiters.delete(reject));
  });
}

/** Waits. An abort ends the timer too, so that it keeps no process alive. */
export function pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout>;
  const waiting = new Promise<void>((resolve) => (timer = setTimeout(resolve, milliseconds)));
  return abortable(waiting, signal).finally(() => clearTimeout(timer));
}
