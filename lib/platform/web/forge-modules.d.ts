// node-forge's types describe only the whole library. Its modules each add their part to one shared object.
declare module 'node-forge/lib/forge.js' {
  import forge from 'node-forge';
  export default forge;
}
declare module 'node-forge/lib/aes.js';
declare module 'node-forge/lib/ed25519.js';
declare module 'node-forge/lib/hmac.js';
declare module 'node-forge/lib/sha256.js';
