import { BufferAttribute, BufferGeometry, type Color } from 'three';

const DROPLETS = 400;
const scatter = (width: number): number => (Math.random() - 0.5) * width;

/** Droplets for wakes and splashes. The shader flies each one from where and when it was thrown. */
export class Spray {
  readonly geometry = new BufferGeometry()
    .setAttribute('position', new BufferAttribute(new Float32Array(DROPLETS * 3), 3))
    .setAttribute('tint', new BufferAttribute(new Float32Array(DROPLETS * 3), 3))
    .setAttribute('launch', new BufferAttribute(new Float32Array(DROPLETS * 4).fill(-10), 4));
  private next = 0;

  throw(at: { x: number; z: number }, color: Color, count: number, force: number, time: number): void {
    const { position, tint, launch } = this.geometry.attributes;
    for (let thrown = 0; thrown < count; thrown++) {
      const index = this.next++ % DROPLETS;
      position.setXYZ(index, at.x + scatter(0.8), 0.2, at.z + scatter(0.8));
      tint.setXYZ(index, color.r, color.g, color.b);
      launch.setXYZW(index, scatter(force), force * (0.5 + Math.random() * 0.6), scatter(force), time);
    }
    position.needsUpdate = tint.needsUpdate = launch.needsUpdate = true;
  }
}
