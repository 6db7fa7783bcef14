#include "common.glsl"
uniform sampler2D droplet;
uniform float screenHeight;
varying vec4 paint;

#ifdef VERTEX
attribute vec3 tint;
// The droplet's velocity, and the time at which it was thrown.
attribute vec4 launch;

void main() {
  float age = time - launch.w;
  vec3 world = position + launch.xyz * age;
  world.y = max(world.y - 6.0 * age * age, 0.15 + waveHeight(world.xz));
  paint = vec4(tint, clamp(1.0 - age, 0.0, 1.0));
  gl_Position = projectionMatrix * viewMatrix * vec4(world, 1.0);
  gl_PointSize = 0.5 * paint.a * screenHeight / gl_Position.w;
}
#else
void main() {
  gl_FragColor = paint * texture2D(droplet, gl_PointCoord);
}
#endif
