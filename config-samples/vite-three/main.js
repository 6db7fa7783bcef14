import { attach } from 'jade-vfs/three';
import * as THREE from 'three';
import { openVfs } from 'virtual:jade-vfs';

attach(await openVfs());

const level = await new THREE.FileLoader().setResponseType('json').loadAsync('levels/first.json');
document.title = level.title;

const map = await new THREE.TextureLoader().loadAsync('sprites/gem.png');
map.colorSpace = THREE.SRGBColorSpace;
const gem = new THREE.Mesh(
  new THREE.PlaneGeometry(),
  new THREE.MeshBasicMaterial({ map, transparent: true }),
);
const scene = new THREE.Scene().add(gem);
scene.background = new THREE.Color('#10202a');
const camera = new THREE.PerspectiveCamera(45, 320 / 240);
camera.position.z = 3;

const renderer = new THREE.WebGLRenderer();
renderer.setSize(320, 240);
document.body.append(renderer.domElement);
renderer.setAnimationLoop((time) => {
  gem.rotation.z = (-level.spin * time) / 1000;
  renderer.render(scene, camera);
});
