import { attach } from '../../../dist/web/integrations/phaser/index.js';
import * as Phaser from 'phaser';
import { MOST_AT_ONCE, setting, time } from './timing.js';

const loaders = {
  maxParallelDownloads: { maxParallelDownloads: MOST_AT_ONCE },
  'maxParallelDownloads, imageLoadType': {
    maxParallelDownloads: MOST_AT_ONCE,
    imageLoadType: 'HTMLImageElement',
  },
};
const game = new Phaser.Game({ type: Phaser.WEBGL, width: 64, height: 64, loader: loaders[setting] });
const { load, textures } = await new Promise((resolve) =>
  game.scene.add('bench', { create: () => resolve(game.scene.getScene('bench')) }, true),
);
await time({
  attach: (source, options) => attach(source, game, options),
  gl: game.renderer.gl,
  async load(urls) {
    urls.forEach((url, index) => load.image(`${index}`, url));
    await new Promise((resolve) => load.once('complete', resolve).start());
    return urls.map((_, index) => textures.get(`${index}`));
  },
  // Phaser uploads as it loads.
  upload: (texture) => texture.get().realWidth,
});
