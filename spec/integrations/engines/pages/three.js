import * as three from 'three';
import { DDSLoader } from 'three/addons/loaders/DDSLoader.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { HDRLoader } from 'three/addons/loaders/HDRLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import { attach } from 'jade-vfs/three';
import { options, pixelsOf, vfs } from './game.js';

const renderer = new three.WebGLRenderer();
renderer.setSize(4, 4);
renderer.setClearColor(0x336699);
const material = new three.MeshBasicMaterial({ transparent: true, map: new three.Texture() });
const quad = new three.Mesh(new three.PlaneGeometry(2, 2), material);
const camera = new three.OrthographicCamera(-1, 1, 1, -1, -1, 1);

Object.assign(window, { three, attach, renderer, DDSLoader, GLTFLoader, HDRLoader, KTX2Loader });
export const engine = {
  attach: (source, more) => attach(source, undefined, { ...options, ...more }),
  async load(url, settings = { colorSpace: three.SRGBColorSpace }) {
    const texture = await new three.TextureLoader().loadAsync(url);
    return Object.assign(texture, { magFilter: three.NearestFilter }, settings);
  },
  widthOf: (texture) => texture.width,
  imageOf: (texture) => texture.image,
  unload: (_, texture) => texture.dispose(),
  draw(texture) {
    material.map = texture;
    renderer.render(quad, camera);
    return pixelsOf(renderer.domElement);
  },
};
window.detach = engine.attach(vfs);
