// A game whose sprites are packed into atlases, beside the same files loose.
import { join } from 'node:path';
import sharp from 'sharp';
import { openProject } from '../../../index.js';
import art from '../../../integrations/art/index.js';
import { noise, packed, tempFolder } from '../../support/trees.js';

/** A PNG of noise with every degree of alpha, inside a transparent border. */
export function spritePng(width, height, seed, border = 0) {
  const inner = sharp(noise(width * height * 4, seed), { raw: { width, height, channels: 4 } });
  const sides = { top: border, left: 2 * border, bottom: 3 * border, right: border };
  return inner
    .extend({ ...sides, background: '#0000' })
    .png()
    .toBuffer();
}

/** The archive of these files, after the importer `atlas`. */
export async function atlasArchive(files, options = {}) {
  process.env.JADE_VFS_CACHE = join(tempFolder(), 'cache');
  const project = { version: 1, inputs: [tempFolder(files)], imports: [{ type: 'atlas', options }] };
  const { source } = await openProject(project as never, { plugins: [art] });
  return Buffer.from(await packed(source).finally(() => source.close()));
}
