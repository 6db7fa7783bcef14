#include "common.glsl"
varying vec3 direction;

#ifdef VERTEX
void main() {
  direction = position;
  gl_Position = projectionMatrix * viewMatrix * vec4(position + cameraPosition, 1.0);
}
#else
void main() {
  vec3 ray = normalize(direction);
  float disc = smoothstep(0.9988, 0.999, dot(ray, normalize(TO_SUN)));
  gl_FragColor = vec4(mix(skyColor(ray), sun * 1.1, disc), 1.0);
}
#endif
