// The jobs for Node, Bun and Deno. `folder` is new, and has spaces and other scripts in its path.
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as jade from 'jade-vfs';
import { createFs, materialize } from 'jade-vfs/fs';
import { KEY, contentsOf, noise, until } from '../../support/portable.js';
import { writeTree } from '../../support/write-tree.js';
import { atMost, fails, holds, same } from './checks.js';
import { FIRST, SECOND, utf8 } from './game.js';
import { SMALL_UPDATE, publish } from './releases.js';

async function closing(source, use) {
  await use(source);
  await source.close();
}

const SAVER = `
  import { HardDiskSource } from 'jade-vfs';
  const saves = new HardDiskSource(process.argv[2], { writable: true });
  await saves.writeFile('slot.sav', 'whole');
  const output = saves.openWrite('slot.sav');
  await output.write(new Uint8Array(5_000_000));
  await saves.writeFile('half way', '');
  setInterval(() => {}, 1000);`;

export const ON_DISK = {
  async 'packs a folder, updates the archive while it is mounted, and extracts it'({ folder, shared }) {
    const [assets, path] = [writeTree(join(folder, 'assets 1'), FIRST), join(folder, 'build', 'game.jpak')];
    await jade.pack(assets, path, { secret: KEY });
    const mounted = await jade.openStorage(pathToFileURL(path), { secret: KEY });
    const next = writeTree(join(folder, 'assets 2'), SECOND);
    const { reused } = await jade.pack(next, path, { secret: KEY, update: true });
    same(reused > 0, true, 'Whether files were reused');
    await closing(mounted, (old) => holds(old, FIRST));

    // Under Wine `shared` is on another drive.
    for (const [archive, files] of [
      [path, SECOND],
      [`${shared}base.jpak`, FIRST],
    ]) {
      const out = fs.mkdtempSync(join(folder, 'out '));
      await jade.extract(archive, out, { secret: KEY });
      await fails(() => jade.extract(archive, out, { secret: KEY }), 'EEXIST');
      await jade.extract(archive, out, { secret: KEY, force: true });
      await closing(new jade.HardDiskSource(out), (source) => holds(source, files));
    }
  },

  async 'extracts nothing outside the folder, and no name that the system would misread'({ folder }) {
    for (const name of ['aux.txt', 'maps/a:b', 'dot.']) {
      const extract = () => jade.extract(new jade.MemorySource({ [name]: name }), join(folder, 'out'));
      if (process.platform === 'win32') await fails(extract, 'EINVAL');
      else await extract().then(() => same(fs.readFileSync(join(folder, 'out', name), 'utf8'), name));
    }
    const saves = new jade.HardDiskSource(join(folder, 'saves'), { writable: true });
    await fails(() => saves.writeFile('..\\outside', ''), 'EINVAL');
    same(fs.readdirSync(folder), process.platform === 'win32' ? [] : ['out']);
  },

  async 'keeps the old save when it is killed, and clears what was left'({ folder, start }) {
    const child = start(SAVER, [folder]);
    await until(() => fs.existsSync(join(folder, 'half way')));
    child.kill('SIGKILL');
    await once(child, 'exit');
    same(fs.readdirSync(folder).length, 3, 'The count of files, with the unfinished one');
    await closing(new jade.HardDiskSource(folder, { writable: true }), async (saves) => {
      same(contentsOf(saves), { 'half way': '', 'slot.sav': 'whole' });
      await saves.writeFile('slot.sav', 'next');
    });
    await until(() => fs.readdirSync(folder).length === 2);
  },

  async 'saves over files that the game itself has open'({ folder }) {
    const [old, next] = [noise(3_000_000), noise(3_000_000, 2)];
    const saves = new jade.HardDiskSource(writeTree(folder, { read: old, open: old, served: old }), {
      writable: true,
    });
    const stream = saves.open('open');
    await stream.read(0, 1);
    const response = await jade.createRequestHandler(saves)(new Request('http://localhost/served'));
    let isReading = true;
    const reading = (async () => {
      while (isReading) same((await saves.readFile('read')).length, old.length);
    })();
    for (const path of ['read', 'open', 'served']) await saves.writeFile(path, next);
    isReading = false;
    await reading;
    same([await stream.read(0, old.length), new Uint8Array(await response.arrayBuffer())], [old, old]);
    await closing(saves, () => holds(saves, { read: next, open: next, served: next }));
  },

  async 'publishes in parts, and updates them while they are mounted'({ folder }) {
    const { signingKey, publicKey } = await jade.generateSigningKeys();
    const head = join(folder, 'site', 'ゲーム 1.jpak');
    const options = { signingKey, partSize: 400_000, update: true, keep: 1 };
    await jade.pack(new jade.MemorySource(FIRST), head, { ...options, release: 1 });
    const mounted = await jade.openStorage(head, { publicKey });
    await holds(mounted, FIRST);
    await jade.pack(new jade.MemorySource(SECOND), head, { ...options, release: 2, deltaFrom: [head] });
    await mounted.close();
    await closing(await jade.openStorage(head, { publicKey }), (game) => holds(game, SECOND));
  },

  async 'pulls a release, and the next while it plays the first'(place) {
    const [path, options] = [
      join(place.folder, 'game', 'base.jpak'),
      { secret: KEY, publicKey: place.publicKey },
    ];
    const pull = async (release) => jade.pull(await publish(place, release), path, options);
    await pull(1);
    const playing = await jade.openStorage(path, options);
    atMost((await pull(2)).downloaded, SMALL_UPDATE, 'The update');
    await closing(playing, () => holds(playing, FIRST));
    await fails(() => pull(1), 'ERR_VFS_CHANGED');
    await closing(await jade.openStorage(path, options), (game) => holds(game, SECOND));
  },

  async 'applies a release and rolls it back, while it plays each'(place) {
    const [path, options] = [
      join(place.folder, 'game', 'base.jpak'),
      { secret: KEY, publicKey: place.publicKey },
    ];
    const playing = [];
    for (const release of [1, 2]) {
      await (await jade.checkForUpdate(await publish(place, release), path, options)).apply();
      playing.push(await jade.openStorage(path, options));
    }
    await jade.rollBack(path);
    playing.push(await jade.openStorage(path, options));
    for (const [at, files] of [FIRST, SECOND, FIRST].entries())
      await closing(playing[at], (game) => holds(game, files));
  },

  async 'gives libraries an fs and a real path'({ folder, shared }) {
    const archive = await jade.openStorage(`${shared}base.jpak`, { secret: KEY });
    const inner = createFs(archive);
    same(await inner.promises.readdir('/maps'), ['château d’eau.json', '地図']);
    await fails(() => inner.statSync('/missing'), 'ENOENT');
    const chunks = [];
    for await (const chunk of inner.createReadStream('/music/theme.ogg', { start: 9 })) chunks.push(chunk);
    same(Buffer.concat(chunks), FIRST['music/theme.ogg'].subarray(9));
    const path = 'maps/地図/Карта 1.txt';
    same(fs.readFileSync(await materialize(archive, path, { cache: folder })), FIRST[path]);
    await archive.close();
  },

  async 'runs the command line'({ folder, command }) {
    const key = ['--secret-file', 'game.key'];
    const succeed = async (...line) => {
      const { status, stdout, stderr } = await command(line);
      same([status, stderr], [0, ''], `The end of "${line.join(' ')}"`);
      return stdout;
    };
    writeTree(join(folder, 'v 1'), FIRST);
    await succeed('keygen', '-o', 'game.key');
    await succeed('pack', 'v 1', '-o', join('build', 'база.jpak'), '--encrypt', ...key);
    const base = join(folder, 'build', 'база.jpak');
    same(await succeed('list', base, ...key), utf8(`${Object.keys(FIRST).sort().join('\n')}\n`));
    same(await succeed('cat', base, 'MUSIC\\theme.ogg', ...key), FIRST['music/theme.ogg']);
    await succeed(
      'diff',
      base,
      writeTree(join(folder, 'v 2'), SECOND),
      '-o',
      'patch.jpak',
      '--encrypt',
      ...key,
    );
    const layers = ['patch.jpak', base].map(
      (path) => `<FilesSource Type="Storage" Path="${path}" Secret="K"/>`,
    );
    writeTree(folder, { 'game.xml': `<VFS>${layers.join('')}</VFS>` });
    same(JSON.parse(await succeed('verify', 'game.xml', '--json', ...key)).ok, true);
    await succeed('extract', 'game.xml', '-o', 'out', ...key);
    await closing(new jade.HardDiskSource(join(folder, 'out')), (out) => holds(out, SECOND));
    same((await command(['list', base])).status, 1, 'The status without the key');
  },
};
