#include "common.glsl"
uniform float glow, afloat;
varying vec3 world, paint;

#ifdef VERTEX
attribute vec3 tint;

void main() {
  paint = tint;
  world = (modelMatrix * vec4(position, 1.0)).xyz;
  world.y += afloat * waveHeight(modelMatrix[3].xz);
  gl_Position = projectionMatrix * viewMatrix * vec4(world, 1.0);
}
#else
void main() {
  vec3 normal = normalize(cross(dFdx(world), dFdy(world)));
  float lit = smoothstep(-0.4, 0.9, dot(normal, normalize(vec3(0.7, 0.7, 0.2))));
  vec3 color = paint * (mix(shade * 0.85, sun * 1.05, lit) + glow * 0.6);
  color = mix(color, foam, 0.85 * (1.0 - smoothstep(0.08, 0.13, world.y - waveHeight(world.xz))));
  gl_FragColor = vec4(withHaze(color, world), 1.0);
}
#endif
