/**
 * Asks the browser not to clear this site's storage when its disk runs low, and says whether it agrees. Firefox asks
 * the player, so call it at a moment that explains itself. False where there is no browser to ask.
 */
export async function askForPersistence(): Promise<boolean> {
  return (await globalThis.navigator?.storage?.persist?.().catch(() => false)) ?? false;
}
