// Shared by the other shaders. The colours come from Config/look.ini.
uniform float time;
uniform vec3 zenith, horizon, sun, shade, shallows, depths, foam;

const vec3 TO_SUN = vec3(0.22, 0.035, -0.95);

float waveHeight(vec2 at) {
  return 0.13 * sin(at.x * 0.7 + time * 1.3) + 0.11 * sin(at.y * 0.9 + at.x * 0.35 + time * 1.7);
}

vec3 skyColor(vec3 direction) {
  float nearSun = max(dot(direction, normalize(TO_SUN)), 0.0);
  vec3 color = mix(horizon, zenith, smoothstep(-0.04, 0.3, direction.y));
  return mix(color, sun, 0.6 * pow(nearSun, 40.0));
}

// Far things fade into the sky behind them.
vec3 withHaze(vec3 color, vec3 world) {
  vec3 ray = world - cameraPosition;
  return mix(color, skyColor(normalize(ray)), smoothstep(28.0, 125.0, length(ray)));
}
