/**
 * The packer's worker as one CommonJS script. scripts/bundle-pack-worker.mjs puts it here in the built package. As
 * text it needs no file beside the code, which a game's bundler would leave behind.
 */
export const workerScript: string | undefined = undefined;
