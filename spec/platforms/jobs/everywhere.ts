// The jobs for every platform. `place` stands for what differs: where saves go, and how `shared` files are reached.
import {
  MemorySource,
  Vfs,
  checkPatches,
  diff,
  generateSigningKeys,
  loadVfs,
  openStorage,
  pack,
  verify,
} from 'jade-vfs';
import { importModule } from 'jade-vfs/fs';
import { checkSource } from 'jade-vfs/testing';
import { KEY, OTHER_KEY, contentsOf, noise, until } from '../../support/portable.js';
import { fails, holds, same } from './checks.js';
import { FIRST, PASSWORD, SECOND, encrypted, utf8 } from './game.js';

const ARCHIVES = {
  'plain.jpak': {},
  'key.jpak': { secret: KEY },
  'password.jpak': { secret: PASSWORD },
  'plain.zip': { format: 'zip' },
};

async function changeEverything(files) {
  const seen = new Set();
  const stop = files.watch('', ({ path }) => seen.add(path));
  await files.writeFile('Slot 1/état.json', 'old');
  await files.writeFile('slot 1/ÉTAT.json', 'one');
  await fails(() => files.writeFile('Slot 1/état.json', '', { flag: 'wx' }), 'EEXIST');
  await files.writeFile('Slot 1/blob', new Blob(['blob']));
  await files.writeFile('Slot 1/stream', new Blob(['stream']).stream());
  await Promise.all([...'abc'].map((letter) => files.appendFile('log', letter)));
  await files.writeFile('log', 'd', { flag: 'a' });

  const [kept, dropped] = [files.openWrite('output'), files.openWrite('log')];
  await Promise.all([kept.write('kept'), dropped.write(noise(2_000_000))]);
  await Promise.all([kept.close(), dropped.abort()]);

  await files.rename('Slot 1', 'slot 2');
  await files.copy('slot 2', 'セーブ');
  await files.copy('slot 2', 'gone/deep');
  await files.rename('output', 'セーブ/blob');
  await fails(() => files.remove('gone'), 'EISDIR');
  await Promise.all([files.remove('slot 2/stream'), files.remove('gone', { recursive: true })]);
  same(contentsOf(files), CHANGED);
  await until(() => Object.keys(CHANGED).every((path) => seen.has(path)));
  stop();
  await files.close();
}

const CHANGED = {
  log: 'abcd',
  'slot 2/blob': 'blob',
  'slot 2/état.json': 'one',
  'セーブ/blob': 'kept',
  'セーブ/stream': 'stream',
  'セーブ/état.json': 'one',
};

export const EVERYWHERE = {
  async 'writes archives, a signature, a patch and saves for the others'(place) {
    const [first, second] = [new MemorySource(FIRST), new MemorySource(SECOND)];
    const output = (name) => place.output(`${place.platform}/${name}`);
    for (const [name, options] of Object.entries(ARCHIVES)) await pack(first, output(name), options);
    await diff(first, second, output('patch.jpak'), { secret: KEY, delta: true });
    const { signingKey, publicKey } = await generateSigningKeys();
    await pack(first, output('signed.jpak'), { signingKey, release: 1 });
    await pack(new MemorySource({ publicKey }), output('public-key.jpak'));
    const stored = await place.openSaves('saves');
    const saves = encrypted(stored);
    for (const [path, bytes] of Object.entries(FIRST)) await saves.writeFile(path, bytes);
    await pack(stored, output('saves.jpak'));
    await saves.close();
  },

  async 'reads what every platform wrote'({ shared, platforms }) {
    const contentIds = new Set();
    for (const writer of platforms) {
      const open = (name, options) =>
        openStorage(`${shared}${writer}/${name}`, { name: `${name} of ${writer}`, ...options });
      for (const [name, options] of Object.entries(ARCHIVES)) {
        const archive = await open(name, options);
        await holds(archive, FIRST);
        if (name.endsWith('.jpak')) contentIds.add(archive.info.contentId);
        await archive.close();
      }
      const key = await open('public-key.jpak');
      const signed = await open('signed.jpak', { publicKey: await key.readFile('publicKey', 'utf8') });
      await holds(signed, FIRST);
      const patched = new Vfs();
      patched.mount(await open('patch.jpak', { secret: KEY }));
      patched.mount(await open('plain.jpak'));
      await checkPatches(patched);
      await holds(patched, SECOND);
      const stored = await open('saves.jpak');
      await stored.preload(['/']);
      const saves = encrypted(stored);
      await holds(saves, FIRST);
      await Promise.all([key, signed, patched, saves].map((source) => source.close()));
    }
    same(contentIds.size, 1, 'The count of content ids');
  },

  async 'mounts from XML, and reads in every way'({ shared }) {
    const vfs = await loadVfs(`${shared}game.xml`, { secrets: { GAME_KEY: KEY } });
    await holds(vfs, SECOND);
    const batch = {};
    for await (const { path, bytes } of vfs.readFiles(['/'])) batch[path] = bytes;
    same(batch, SECOND);
    await vfs.preload(['/']);
    for (const [path, bytes] of Object.entries(SECOND))
      same(vfs.readFileSync(path.toUpperCase().normalize('NFD').replaceAll('/', '\\')), bytes, path);
    same(await vfs.readFile('Shaders:basic.glsl', 'utf8'), 'void main() {}');
    await fails(() => vfs.readFile('old.txt'), 'ENOENT');
    await vfs.close();
  },

  async 'refuses a wrong secret and damage'({ shared }) {
    await fails(() => openStorage(`${shared}base.jpak`, { secret: OTHER_KEY }), 'ERR_VFS_SECRET');
    for (const [name, options] of [
      ['damaged.jpak'],
      ['damaged-key.jpak', { secret: KEY }],
      ['damaged.zip'],
    ]) {
      const archive = await openStorage(shared + name, options);
      await fails(() => archive.readFile('music/theme.ogg'), 'ERR_VFS_CORRUPT');
      same((await verify(archive)).ok, false);
      await archive.close();
    }
  },

  'makes every writing call, plain and encrypted, and finds the result after a restart': [
    async (place) => {
      await changeEverything(await place.openSaves('plain'));
      await changeEverything(encrypted(await place.openSaves('encrypted')));
    },
    async (place) => {
      for (const files of [await place.openSaves('plain'), encrypted(await place.openSaves('encrypted'))]) {
        same(contentsOf(files), CHANGED);
        await files.close();
      }
    },
  ],

  async 'renames by letter case alone'(place) {
    const saves = await place.openSaves('saves');
    await saves.writeFile('Slot/État', 'kept');
    await saves.rename('Slot', 'slot');
    await saves.rename('slot/État', 'slot/état');
    same(contentsOf(saves), { 'slot/état': 'kept' });
    await saves.close();
  },

  async 'has saves that pass checkSource'(place) {
    const saves = await place.openSaves('saves');
    await saves.writeFile('slots/1.json', '{}');
    await checkSource(saves, { 'slots/1.json': '{}' }).catch((error) => {
      // See BEYOND_WINE.
      if (place.platform !== 'wine' || !/1 rule:\n.*only the letter case/.test(error.message)) throw error;
    });
    await saves.close();
  },

  async "imports a mod's JavaScript"() {
    const mod = new MemorySource({
      'main.js': `export { double } from './lib/mäth.js'; export const late = () => import('./late.js');`,
      'lib/mäth.js': `import data from '../data.json' with { type: 'json' }; export const double = data * 2;`,
      'late.js': 'export default "late";',
      'data.json': utf8('21'),
    });
    const { double, late } = await importModule(mod, 'main.js');
    same([double, (await late()).default], [42, 'late']);
  },
};
