// Minetest's own game, whose mods have real dependencies. JADE_VFS_MINETEST names its folder `minetest_game/mods`.
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { decode } from 'ini';
import libarchive from '../../../integrations/libarchive/index.js';
import { archiveBy } from '../../support/archivers.js';
import { loadedIn, modsAt, reasonsIn } from '../../support/mods.js';
import { expectBytes, tempFolder } from '../../support/trees.js';

const GAME = process.env.JADE_VFS_MINETEST;

async function readManifest(files) {
  const { name, depends, optional_depends } = decode(await files.readFile('mod.conf', 'utf8'));
  const ids = (list = '') => list.match(/\w+/g) ?? [];
  return { id: name, dependencies: ids(depends), optionalDependencies: ids(optional_depends) };
}

function as7z() {
  const folder = tempFolder();
  for (const name of readdirSync(GAME))
    writeFileSync(`${folder}/${name}.7z`, archiveBy('7z a -t7z -mx=1 OUT', GAME, [name]));
  return folder;
}

(GAME ? test : test.skip).each([
  ['folders', () => GAME, ''],
  ['7z', as7z, '.7z'],
])("Minetest's game loads in a right order from %s", async (_form, install, ending) => {
  const { mods, warnings } = await modsAt(install(), {
    manifest: 'mod.conf',
    readManifest,
    plugins: [libarchive],
  });
  const order = loadedIn(mods).map((name) => name.replace('.7z', ''));
  expect([order.toSorted(), warnings]).toEqual([readdirSync(GAME).sort(), []]);
  const pairs = order.flatMap((name) => {
    const lists = readFileSync(`${GAME}/${name}/mod.conf`, 'utf8').match(/(?<=depends *=).*/g) ?? [];
    return (lists.join().match(/\w+/g) ?? []).map((lower) => [lower, name]);
  });
  expect(pairs.length).toBeGreaterThan(30);
  expect(pairs.filter(([lower, upper]) => order.indexOf(lower) > order.indexOf(upper))).toEqual([]);
  expectBytes(
    mods.readFileSync('textures/default_stone.png'),
    readFileSync(`${GAME}/default/textures/default_stone.png`),
  );
  mods.disable('default');
  expect(reasonsIn(mods)[`doors${ending}`]).toBe('dependency-left-out');
});
