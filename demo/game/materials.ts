import type { AssetHandle } from 'jade-vfs/engine';
import { Color, ColorManagement, type IUniform, ShaderMaterial, Texture } from 'three';
import type { Content } from './content.js';
import { stagesOf } from './shader-check.js';

// The shaders write the colours of look.ini to the screen as they are.
ColorManagement.enabled = false;

const COLORS = ['zenith', 'horizon', 'sun', 'shade', 'shallows', 'depths', 'foam'];

/** Runs `apply` with the asset's value now, and again after each reload. */
export function follow<Value>(handle: AssetHandle<Value>, apply: (value: Value) => void): void {
  apply(handle.value);
  handle.onReload(apply);
}

/** Materials that follow their shader files, the colours and the texture. */
export class Materials {
  readonly uniforms: Record<string, IUniform> = {
    ...Object.fromEntries(COLORS.map((name) => [name, { value: new Color() }])),
    time: { value: 0 },
    screenHeight: { value: 1 },
    droplet: { value: null },
  };

  constructor(private readonly files: Content['files']) {
    follow(files.look, ({ colors = {} }) => {
      for (const name of COLORS) this.uniforms[name].value.set(colors[name] ?? 'magenta');
    });
    follow(files.droplet, (image) => {
      this.uniforms.droplet.value?.dispose();
      this.uniforms.droplet.value = Object.assign(new Texture(image), { needsUpdate: true });
    });
  }

  create(shader: 'sky' | 'water' | 'solid' | 'spray'): ShaderMaterial {
    const material = new ShaderMaterial({
      uniforms: { ...this.uniforms, glow: { value: 0 }, afloat: { value: 0 } },
    });
    follow(this.files[shader], (code) => {
      material.setValues(stagesOf(code));
      material.needsUpdate = true;
    });
    return material;
  }
}
