// What is timed, in Node and in a page alike.

/** Opens the mods, orders them, applies a profile that turns that order round, and reads a file. Gives milliseconds. */
export async function timeMods(openMods, openFolder, order) {
  const start = performance.now();
  const mods = await openMods(await openFolder(), { manifest: 'mod.json', strict: true });
  mods.setOrder(order);
  mods.applyProfile(mods.profile.reverse());
  await mods.readFile('data/items.json');
  const time = performance.now() - start;
  if (mods.sources.length !== order.length) throw new Error('A mod is left out.');
  return time;
}
