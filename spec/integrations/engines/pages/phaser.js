import * as Phaser from 'phaser';
import { attach } from 'jade-vfs/phaser';
import { options, pixelsOf, vfs } from './game.js';

const query = new URLSearchParams(location.search);
const game = new Phaser.Game({
  type: query.has('canvas') ? Phaser.CANVAS : Phaser.WEBGL,
  width: 4,
  height: 4,
  pixelArt: !query.has('smooth'),
  antialiasGL: false,
  banner: false,
  backgroundColor: 0x336699,
  audio: { disableWebAudio: query.has('audio-element') },
  loader: { maxRetries: 0, imageLoadType: query.has('image-element') ? 'HTMLImageElement' : 'XHR' },
});
const detach = attach(vfs, game, options);
const scene = await new Promise((resolve) =>
  game.scene.add('test', { create: () => resolve(game.scene.getScene('test')) }, true),
);

/** Runs the loader on what `queue` adds to it. */
function run(queue) {
  return new Promise((resolve, reject) => {
    const failures = [];
    const onFailure = (file, error) => failures.push(error instanceof Error ? error : new Error(file.src));
    queue(scene.load);
    scene.load.on('loaderror', onFailure).once('complete', () => {
      scene.load.off('loaderror', onFailure);
      return failures.length > 0 ? reject(failures[0]) : resolve();
    });
    scene.load.start();
  });
}

const images = new WeakMap();
Object.assign(window, { Phaser, game, scene, run, detach });
export const engine = {
  attach: (source, more) => attach(source, game, { ...options, ...more }),
  load: (url) => run((load) => load.image(url, url)).then(() => game.textures.getFrame(url)),
  widthOf: (frame) => frame.width,
  sizeOf: (frame) => [frame.realWidth, frame.realHeight],
  imageOf: (frame) => frame.source.image,
  unload: (url) => void game.textures.remove(url),
  /** Each frame keeps its image, as in a game that runs while files change. */
  draw(frame) {
    if (!images.has(frame))
      images.set(frame, new Phaser.GameObjects.Image(scene, 0, 0, frame.texture, frame.name));
    const image = scene.add.existing(images.get(frame)).setOrigin(0).setDisplaySize(4, 4);
    game.step(0, 0);
    scene.children.remove(image);
    return pixelsOf(game.canvas);
  },
};
