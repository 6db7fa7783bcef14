import { attach } from '../../../dist/web/integrations/three/index.js';
import { CanvasTexture, ImageBitmapLoader, TextureLoader, WebGLRenderer } from 'three';
import { loadEach, setting, time } from './timing.js';

const renderer = new WebGLRenderer();
const loaders = {
  TextureLoader: (url) => new TextureLoader().loadAsync(url),
  ImageBitmapLoader: async (url) => new CanvasTexture(await new ImageBitmapLoader().loadAsync(url)),
};
await time({
  attach: (source, options) => attach(source, undefined, options),
  gl: renderer.getContext(),
  load: (urls) => loadEach(urls, loaders[setting]),
  upload(texture) {
    // Without a GPU, making mipmaps takes longer than any way of loading.
    texture.generateMipmaps = false;
    renderer.initTexture(texture);
    return texture.width;
  },
});
