/**
 * Loads the code that `readFiles` and `readMerged` would fetch on first use, when the network may be gone. It never
 * fails: those calls report what they lack.
 */
export async function loadReadingCode(): Promise<void> {
  await Promise.allSettled([import('../layers/batch.js'), import('../layers/merging.js')]);
}
