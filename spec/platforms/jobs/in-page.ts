// The jobs for browsers. Each has an origin of its own, whose host is in runners/host.ts.
import * as jade from 'jade-vfs';
import { KEY, contentsOf, noise, until } from '../../support/portable.js';
import { fails, holds, same } from './checks.js';
import { FIRST } from './game.js';

const worker = '/jade-vfs-worker.js';
const bytesAt = async (url, init) => new Uint8Array(await (await fetch(url, init)).arrayBuffer());
const openArt = (shared) => jade.openStorage(`${shared}art.jpak`, { secret: KEY });

function pixelOf(image, x = 0) {
  const context = document.createElement('canvas').getContext('2d');
  context.drawImage(image, 0, 0);
  return [...context.getImageData(x, 0, 1, 1).data];
}
const [RED, BLUE] = [
  [255, 0, 0, 255],
  [0, 0, 255, 255],
];

export const IN_PAGE = {
  async 'mounts a file that a player drops'({ shared }) {
    const file = new File([await bytesAt(`${shared}base.jpak`)], 'base.jpak');
    await holds(await jade.openStorage(file, { secret: KEY }), FIRST);
  },

  async "sees another connection's saves, and saves on after the database was taken away"({ openSaves }) {
    const [saves, other] = [await openSaves('game'), await openSaves('game')];
    const events = [];
    other.watch('', ({ type, path }) => events.push(`${type} ${path}`));
    await saves.writeFile('slot', 'one');
    await until(() => events.length > 0);
    same([events, contentsOf(other)], [['add slot'], { slot: 'one' }]);
    await other.close();

    await new Promise((onsuccess, onerror) =>
      Object.assign(indexedDB.deleteDatabase('game'), { onsuccess, onerror }),
    );
    await saves.writeFile('slot', 'two');
    same(contentsOf(await openSaves('game')), { slot: 'two' });
  },

  async 'serves through the worker: whole, by range, and after aborts'({ shared }) {
    const long = noise(6_000_000);
    const vfs = new jade.Vfs();
    vfs.mount(new jade.MemorySource({ 'long.bin': long }));
    vfs.mount(await jade.openStorage(`${shared}base.jpak`, { secret: KEY }));
    const { url } = await jade.serveThroughWorker(vfs, { worker });
    for (const [path, bytes] of Object.entries(FIRST)) same(await bytesAt(url + path), bytes, path);
    same(await bytesAt(`${url}long.bin`, { headers: { Range: 'bytes=70000-' } }), long.subarray(70_000));
    same((await fetch(`${url}missing`)).status, 404);

    for (const way of ['cancel', 'abort', 'cancel', 'abort']) {
      const controller = new AbortController();
      const reader = (await fetch(`${url}long.bin`, { signal: controller.signal })).body.getReader();
      await reader.read();
      if (way === 'cancel') await reader.cancel();
      else controller.abort();
      same(await bytesAt(`${url}long.bin`), long, `The file after a ${way}`);
    }
  },

  async 'gets all of a file through the worker on a link that stalls'({ shared }) {
    // Firefox stops a worker that has had no event for 60 seconds, and each request for the archive is one.
    let [fetched, stall] = [0, undefined];
    async function stalling(url, init) {
      const response = await fetch(url, init);
      fetched += Number(response.headers.get('Content-Length'));
      if (fetched > 3_000_000) await (stall ??= new Promise((resolve) => setTimeout(resolve, 70_000)));
      return response;
    }
    const archive = await jade.openStorage(`${shared}long.jpak`, { fetch: stalling, timeout: 150_000 });
    const { url } = await jade.serveThroughWorker(archive, { worker });
    same(await bytesAt(`${url}long.bin`), noise(6_000_000));
  },

  async 'never takes a damaged file from the worker for a whole one'({ shared }) {
    const archive = await jade.openStorage(`${shared}damaged-late.jpak`);
    const { url } = await jade.serveThroughWorker(archive, { worker, onError() {} });
    const ending = await bytesAt(`${url}long.bin`).catch(() => 'an error');
    same(ending, 'an error');
    await fails(() => archive.readFile('long.bin'), 'ERR_VFS_CORRUPT');
  },

  async 'seeks and starts audio through the worker'({ shared }) {
    const art = await openArt(shared);
    const { url } = await jade.serveThroughWorker(art, { worker });
    const audio = Object.assign(new Audio(), { muted: true, src: `${url}theme.wav` });
    const next = (type) =>
      new Promise((resolve, reject) => {
        audio[type] = resolve;
        audio.onerror = () => reject(new Error(audio.error.message));
      });
    await next('onloadedmetadata');
    audio.currentTime = 50;
    await next('onseeked');
    same([audio.currentTime, audio.duration].map(Math.round), [50, 60]);
    // This resolves once there is enough to play. The clock is not watched: with no sound card, WebKit's may stand still.
    await audio.play();
    audio.removeAttribute('src');
    audio.load();
    same(await bytesAt(`${url}theme.wav`), await art.readFile('theme.wav'));
  },

  async 'loads with PixiJS'({ shared }) {
    const [{ Assets }, { attach }] = await Promise.all([import('pixi.js'), import('jade-vfs/pixi')]);
    attach(await openArt(shared));
    const { source, frame } = (await Assets.load('sprites/sheet.json')).textures.jump;
    same(pixelOf(source.resource, frame.x), BLUE);
  },

  async 'loads with Phaser'({ shared }) {
    const [Phaser, { attach }] = await Promise.all([import('phaser'), import('jade-vfs/phaser')]);
    const art = await openArt(shared);
    const frame = await new Promise((resolve) => {
      const scene = {
        preload() {
          this.load.atlas('hero', 'sprites/sheet.png', 'sprites/sheet.json');
        },
        create() {
          resolve(this.textures.getFrame('hero', 'jump'));
        },
      };
      attach(art, new Phaser.Game({ type: Phaser.CANVAS, banner: false, audio: { noAudio: true }, scene }));
    });
    same(pixelOf(frame.source.image, frame.cutX), BLUE);
  },

  async 'loads with three.js'({ shared }) {
    const { GLTFLoader } = await import('three/addons/loaders/GLTFLoader.js');
    (await import('jade-vfs/three')).attach(await openArt(shared));
    const [{ geometry, material }] = (await new GLTFLoader().loadAsync('models/ship.gltf')).scene.children;
    same([geometry.attributes.position.count, pixelOf(material.map.image)], [3, RED]);
  },
};
