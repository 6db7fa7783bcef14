// What `npm start` runs: packs the sample assets, mounts them from XML, and shows which layer serves which file.
import { fileURLToPath } from 'node:url';
import { loadVfs } from 'jade-vfs';
import { sample, secret } from './build.mjs';

const options = {
  secrets: { GAME_KEY: secret, SAVE_KEY: secret },
  // Left out, USER_DATA is the system's folder for application data. The tour keeps its saves to itself.
  variables: { USER_DATA: fileURLToPath(sample('built')) },
};

async function open(file) {
  const vfs = await loadVfs(sample(file), options);
  console.log(`\nconfig-samples/${file}: ${vfs.sources.map(({ name }) => name).join(' over ')}\n`);
  return vfs;
}

/** Reads a file, and says who served it and whom that hides. */
async function show(vfs, path) {
  const [winner, ...hidden] = vfs.which(path);
  const size = winner.deleted ? '' : `${(await vfs.readFile(path)).length} bytes`;
  const verb = winner.deleted ? 'deleted by' : 'from';
  const others = hidden.length > 0 ? `, hiding ${hidden.map(({ source }) => source.name).join(' and ')}` : '';
  console.log(`  ${path.padEnd(22)}${size.padStart(10)}  ${verb} ${winner.source.name}${others}`);
}

async function showAll(vfs) {
  for (const path of vfs.getFiles('', { recurse: true })) await show(vfs, path);
}

console.log('Packed an encrypted base and a patch into config-samples/built.');

const layers = await open('layers.xml');
await showAll(layers);
console.log('\n  Letter case and the kind of slash do not matter, and a defined path stands for a folder:\n');
await show(layers, 'TEXTURES\\Hero.svg');
await show(layers, 'Shaders:basic.glsl');
await layers.close();

const game = await open('game.xml');
const save = 'saves/slot1.json';
const { runs } = game.exists(save) ? JSON.parse(await game.readFile(save, 'utf8')) : { runs: 0 };
await game.writeFile(save, JSON.stringify({ runs: runs + 1 }));
await showAll(game);
await show(game, 'Maps/beta.txt');
console.log(
  `\n  The save is compressed and encrypted on disk, and reads as ${await game.readFile(save, 'utf8')}.`,
);
await game.close();

console.log('\nEdit the XML, the assets or mods/load-order.txt in config-samples, and run this again.');
