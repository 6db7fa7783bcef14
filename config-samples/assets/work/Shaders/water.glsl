void main() {
  gl_FragColor = vec4(0.1, 0.5, 0.7, 0.8);
}
