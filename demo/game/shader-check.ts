// Tries a shader off the screen, so that a mistake in it fails its reload and does not blank the game.
import { Mesh, OrthographicCamera, PlaneGeometry, ShaderMaterial, WebGLRenderer } from 'three';

let renderer: WebGLRenderer | undefined;

/** One file holds both stages of a shader, and tells them apart by `#ifdef VERTEX`. */
export function stagesOf(code: string): { vertexShader: string; fragmentShader: string } {
  return { vertexShader: `#define VERTEX\n${code}`, fragmentShader: code };
}

/** The compiler's first complaint, at the path and line that the loader wrote beside the code. */
export function describeFault(
  gl: WebGLRenderingContext,
  program: WebGLProgram,
  stages: WebGLShader[],
): string {
  for (const stage of stages) {
    const [, line, reason] = /ERROR: \d+:(\d+): (.*)/.exec(gl.getShaderInfoLog(stage) ?? '') ?? [];
    const place = gl.getShaderSource(stage)?.split('\n')[Number(line) - 1]?.split('//@ ')[1];
    if (reason) return place ? `${place}: ${reason}` : reason;
  }
  return gl.getProgramInfoLog(program) || 'The shader does not compile.';
}

/** Throws the compiler's first complaint. */
export function assertCompiles(code: string): void {
  let fault: string | undefined;
  renderer ??= new WebGLRenderer({ canvas: new OffscreenCanvas(1, 1) });
  renderer.debug.onShaderError = (gl, program, ...stages) => (fault = describeFault(gl, program, stages));
  const mesh = new Mesh(new PlaneGeometry(), new ShaderMaterial(stagesOf(code)));
  mesh.frustumCulled = false;
  renderer.render(mesh, new OrthographicCamera());
  mesh.geometry.dispose();
  mesh.material.dispose();
  if (fault) throw new Error(fault);
}
