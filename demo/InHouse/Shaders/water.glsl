#include "common.glsl"
varying vec3 world;

#ifdef VERTEX
void main() {
  // The grid is fine in the middle and coarse far out. Moving its points a little breaks up the rows.
  vec2 at = position.xy * vec2(1.0, -1.0);
  at *= 1.0 + 4.0 * pow(length(at) / 50.0, 4.0);
  at += 0.4 * sin(position.yx * 12.9 + position.xy * 7.3);
  world = vec3(at.x, waveHeight(at) + 0.06 * sin(at.x * 5.1 + at.y * 3.7 + time * 1.5), at.y);
  gl_Position = projectionMatrix * viewMatrix * vec4(world, 1.0);
}
#else
void main() {
  vec3 normal = normalize(cross(dFdx(world), dFdy(world)));
  vec3 ray = normalize(world - cameraPosition);
  vec3 bounce = reflect(ray, normal);
  vec3 color = mix(shallows, depths, smoothstep(6.0, 34.0, length(world.xz)));
  color *= 1.0 + 0.3 * normal.x + 0.2 * normal.z;
  color = mix(color, skyColor(bounce), 0.6 * pow(1.0 - abs(dot(ray, normal)), 4.0));
  color = mix(color, sun, 0.55 * pow(max(dot(bounce, normalize(TO_SUN)), 0.0), 50.0));
  gl_FragColor = vec4(withHaze(color, world), 1.0);
}
#endif
