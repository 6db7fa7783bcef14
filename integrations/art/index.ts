// The entry `jade-vfs/art`. Its peers are loaded when an importer first meets a file, so it can always be listed.
import type { Plugin } from '../../index.js';
import { atlas } from './atlas.js';
import { webp } from './webp.js';

/** The importers `atlas` and `webp`. They need the package `sharp`, and `atlas` also needs `potpack`. */
const art: Plugin = { importers: [atlas, webp] };

export default art;
