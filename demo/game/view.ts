import {
  BackSide,
  type BufferGeometry,
  Color,
  Mesh,
  PerspectiveCamera,
  PlaneGeometry,
  Points,
  Scene,
  type ShaderMaterial,
  SphereGeometry,
  Vector3,
  WebGLRenderer,
} from 'three';
import type { Content } from './content.js';
import { Materials } from './materials.js';
import type { GameEvent, Round, Thing } from './rules.js';
import { describeFault } from './shader-check.js';
import { Spray } from './spray.js';

const WAKE_PER_METRE = 7;

/** Draws what the rules describe, with three.js. */
export class View {
  private readonly renderer: WebGLRenderer;
  private readonly scene = new Scene();
  private readonly camera = new PerspectiveCamera(50, 1, 1, 500);
  private readonly materials: Materials;
  private readonly spray = new Spray();
  private readonly meshes: Mesh<BufferGeometry, ShaderMaterial>[] = [];
  private readonly focus = new Vector3(0, 0, 7);
  private time = 0;

  constructor(
    canvas: HTMLCanvasElement,
    private readonly content: Content,
    onError: (error: unknown) => void,
  ) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true });
    this.renderer.debug.onShaderError = (gl, program, ...stages) =>
      onError(new Error(describeFault(gl, program, stages)));
    this.materials = new Materials(content.files);
    const sky = new Mesh(new SphereGeometry(400, 16, 8), this.materials.create('sky'));
    sky.material.side = BackSide;
    sky.renderOrder = 1;
    const water = new Mesh(new PlaneGeometry(100, 100, 70, 70), this.materials.create('water'));
    const spray = new Points(this.spray.geometry, this.materials.create('spray'));
    spray.material.setValues({ transparent: true, depthWrite: false });
    // The shaders move these, so their bounds say nothing.
    for (const object of [sky, water, spray]) object.frustumCulled = false;
    this.scene.add(sky, water, spray);
    addEventListener('resize', () => this.resize());
    this.resize();
  }

  /** Throws up spray, and gives the place on the screen, from 0 to 1 each way. */
  splash(event: GameEvent): { x: number; y: number } {
    this.spray.throw(event, new Color(event.color), 30, 7, this.time);
    const { x, y } = new Vector3(event.x, 3, event.z).project(this.camera);
    return { x: (1 + x) / 2, y: (1 - y) / 2 };
  }

  leaveWake({ x, z, dx, dz }: Round['boat'], seconds: number): void {
    const count = Math.floor(Math.hypot(dx, dz) * seconds * WAKE_PER_METRE + Math.random());
    const stern = { x: x - dx * 0.08, z: z - dz * 0.08 };
    this.spray.throw(stern, this.materials.uniforms.foam.value, count, 1.8, this.time);
  }

  draw(things: Thing[], boat: Round['boat'], time: number): void {
    this.focus.lerp(new Vector3(boat.x * 0.6, 0, 2 + boat.z * 0.65), 1 - Math.exp((this.time - time) * 4));
    this.camera.position.set(this.focus.x, 11, this.focus.z + 19);
    this.camera.lookAt(this.focus.x, 3.6, this.focus.z - 3);
    this.materials.uniforms.time.value = this.time = time;
    this.meshes.forEach((mesh) => (mesh.visible = false));
    things.forEach((thing, index) => this.place(thing, (this.meshes[index] ??= this.addMesh())));
    this.renderer.render(this.scene, this.camera);
  }

  private addMesh(): Mesh<BufferGeometry, ShaderMaterial> {
    const mesh = new Mesh<BufferGeometry, ShaderMaterial>(undefined, this.materials.create('solid'));
    this.scene.add(mesh);
    return mesh;
  }

  private place(thing: Thing, mesh: Mesh<BufferGeometry, ShaderMaterial>): void {
    const geometry = this.content.model(thing.mesh);
    mesh.visible = geometry !== undefined;
    mesh.geometry = geometry ?? mesh.geometry;
    mesh.position.set(thing.x, thing.y ?? 0, thing.z);
    mesh.rotation.set(0, thing.turn ?? 0, thing.lean ?? 0, 'YXZ');
    mesh.scale.setScalar(thing.scale ?? 1);
    mesh.material.uniforms.glow.value = thing.glow ?? 0;
    mesh.material.uniforms.afloat.value = thing.afloat ? 1 : 0;
  }

  private resize(): void {
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setSize(innerWidth, innerHeight, false);
    this.materials.uniforms.screenHeight.value = this.renderer.domElement.height;
    this.camera.aspect = innerWidth / innerHeight;
    this.camera.updateProjectionMatrix();
  }
}
