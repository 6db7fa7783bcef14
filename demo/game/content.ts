import fengari from 'fengari';
import type { FileSource } from 'jade-vfs';
import { type AssetGroup, type AssetHandle, Assets, type GroupProgress, luaLoader } from 'jade-vfs/engine';
import type { BufferGeometry } from 'three';
import { geometryLoader } from './geometry-loader.js';
import type { Rules } from './rules.js';
import { shaderLoader } from './shader-loader.js';

declare module 'jade-vfs/engine' {
  interface AssetTypes {
    '.lua': Rules;
  }
}

const FILES = {
  settings: 'Config/settings.ini',
  look: 'Config/look.ini',
  rules: 'Scripts:rules.lua',
  sky: 'Shaders:sky.glsl',
  water: 'Shaders:water.glsl',
  solid: 'Shaders:solid.glsl',
  spray: 'Shaders:spray.glsl',
  droplet: 'Textures:droplet.png',
} as const;

/** The game's assets. Their values are read afresh in each frame, which is all that hot reload asks of a game. */
export class Content {
  files!: AssetGroup<typeof FILES>['handles'];
  private readonly assets: Assets;
  /** Models and sounds by path. `undefined` stands for one that is loading, or that failed. */
  private readonly named = new Map<string, AssetHandle | undefined>();

  constructor(
    private readonly source: FileSource,
    private readonly onError: (error: unknown) => void,
    private readonly onReload: () => void,
  ) {
    const paths = ['Scripts:?.lua', 'Scripts:?/init.lua'];
    const scriptLoader = luaLoader({ fengari, paths, instructionLimit: 2_000_000 });
    this.assets = new Assets(source, { loaders: [scriptLoader, geometryLoader, shaderLoader], onError });
  }

  async load(onProgress: (progress: GroupProgress) => void): Promise<void> {
    const models = this.source.getFiles('Models:', { pattern: '*.mesh.lua' });
    const voxels = this.source.getFiles('Voxels:', { pattern: '*.voxels' });
    const sounds = this.source.getFiles('Sounds:', { pattern: '*.wav' });
    const [files, named] = await Promise.all([
      this.assets.loadGroup(FILES),
      this.assets.loadGroup([...models, ...voxels, ...sounds], { onProgress }),
    ]);
    this.files = files.handles;
    for (const handle of Object.values(files.handles)) handle.onReload(this.onReload);
    for (const handle of named.handles) this.keep(handle.path, handle);
    // A file that failed to load gets another try once it changes.
    this.source.watch('', () => this.named.forEach((handle, path) => handle ?? this.named.delete(path)));
  }

  model(name: string): BufferGeometry | undefined {
    const path = name.endsWith('.voxels') ? `Voxels:${name}` : `Models:${name}.mesh.lua`;
    return this.valueOf(path) as BufferGeometry | undefined;
  }

  sound(name: string): AudioBuffer | undefined {
    return this.valueOf(`Sounds:${name}.wav`) as AudioBuffer | undefined;
  }

  private keep(path: string, handle: AssetHandle): void {
    this.named.set(path, handle);
    handle.onReload(this.onReload);
  }

  /** A mod may name a model or sound of its own, which is loaded when it is first asked for. */
  private valueOf(path: string): unknown {
    if (!this.named.has(path)) {
      this.named.set(path, undefined);
      this.assets.load(path).then((handle) => this.keep(path, handle), this.onError);
    }
    return this.named.get(path)?.value;
  }
}
