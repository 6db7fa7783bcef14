// What an archive needs under a public key or with deltas, as one lazy module. One that only has parts never loads it.
export { DeltaStream } from './delta/delta-stream.js';
export { HashedFiles, WRONG_HASH } from './signing/hashed-files.js';
