// An archive for tests of HTTP: many small files that do not compress, a long one, and some text.
import { MemorySource } from '../../index.js';
import { expectBytes, noise, packed, prose } from './trees.js';

export const sprite = (number) => `sprites/${String(number).padStart(4, '0')}.bin`;
export const SPRITE_SIZE = 3000;

/** `seed` changes every file's contents, and no file's size. */
export async function buildGame({ seed = 0, sprites = 1500, ...options } = {}) {
  const files = { 'music/theme.ogg': noise(3_000_000, seed + 1), 'text/story.txt': prose(200_000) };
  for (let number = 0; number < sprites; number++)
    files[sprite(number)] = noise(SPRITE_SIZE, seed + number + 2);
  return {
    files,
    archive: await packed(new MemorySource(files), options),
    /** Reads the files together, and checks them. */
    async expectFiles(source, paths) {
      const contents = await Promise.all(paths.map((path) => source.readFile(path)));
      contents.forEach((bytes, index) => expectBytes(bytes, files[paths[index]]));
    },
  };
}
