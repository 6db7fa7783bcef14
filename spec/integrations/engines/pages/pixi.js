import 'pixi.js/dds';
import 'pixi.js/ktx';
import 'pixi.js/ktx2';
import * as pixi from 'pixi.js';
import { attach } from 'jade-vfs/pixi';
import { options, pixelsOf, vfs } from './game.js';

const settings = { width: 4, height: 4, background: 0x336699, preference: 'webgl' };
const renderer = await pixi.autoDetectRenderer(settings);
const sprites = new WeakMap();

// By default they come from a CDN.
pixi.setKTXTranscoderPath({ jsUrl: '/libktx.js', wasmUrl: '/libktx.wasm' });

Object.assign(window, { pixi, show: (stage) => (renderer.render(stage), pixelsOf(renderer.canvas)) });
export const engine = {
  attach: (source, more) => attach(source, { ...options, ...more }),
  load: (src, data) => pixi.Assets.load({ src, data }),
  widthOf: (texture) => texture.width,
  sizeOf: ({ width, height }) => [width, height],
  imageOf: (texture) => texture.source.resource,
  unload: (url) => pixi.Assets.unload(url),
  /** Each texture keeps its sprite, as in a game that runs while files change. */
  draw(texture) {
    if (!sprites.has(texture))
      sprites.set(texture, new pixi.Container({ children: [new pixi.Sprite(texture)] }));
    texture.source.scaleMode = location.search === '?smooth' ? 'linear' : 'nearest';
    sprites.get(texture).children[0].setSize(4);
    renderer.render(sprites.get(texture));
    return pixelsOf(renderer.canvas);
  },
};
window.detach = engine.attach(vfs);
