// The players' choices as releases stored them. `by-name.txt` is from the release that knew mods by their files' names.
import { cpSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { loadedIn, modsAt, withManifests } from '../support/mods.js';
import { tempFolder } from '../support/trees.js';

const golden = (name) => join(__dirname, '../golden/2-mods', name);
const manifest = 'mod.json';

function installWith(order) {
  const folder = tempFolder({
    ...withManifests({
      'mods/cheats-1': { id: 'cheats', version: '1' },
      'mods/cheats-2': { id: 'cheats', version: '2' },
      'mods/hd': { id: 'hd-trees' },
      'mods/ui': {},
      'shop/111/main': {},
      'shop/222/main': {},
    }),
    'mods/load-order.txt': order,
  });
  const items = ['111', '222'].map((item) => `${folder}/shop/${item}/main`);
  return async () => (await modsAt(`${folder}/mods`, { manifest, items })).mods;
}

test.each([
  ['by-name.txt', ['ui', 'cheats-1', 'main', 'hd']],
  ['by-id.txt', ['ui', 'main', 'hd']],
])('the load order %s keeps its meaning, also through a save', async (name, loaded) => {
  const open = installWith(readFileSync(golden(name)));
  const mods = await open();
  expect(loadedIn(mods)).toEqual(loaded);
  await mods.saveOrder();
  expect(loadedIn(await open())).toEqual(loaded);
});

test('a profile keeps its meaning', async () => {
  const mods = await installWith('')();
  const { missing } = mods.applyProfile(JSON.parse(readFileSync(golden('profile.json'), 'utf8')));
  expect([loadedIn(mods), missing]).toEqual([['ui', 'main', 'hd'], []]);
});

test('an install that was cut off leaves the old mod, and the next change clears up', async () => {
  const folder = tempFolder();
  cpSync(golden('interrupted'), folder, { recursive: true });
  const { mods } = await modsAt(folder, { manifest });
  expect(mods.mods).toMatchObject([{ name: 'hd', enabled: true, manifest: { version: '1.0.0' } }]);
  await mods.uninstall('hd');
  expect(readdirSync(folder)).toEqual([]);
});
