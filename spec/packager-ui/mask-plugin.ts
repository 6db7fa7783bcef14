import { join } from 'node:path';
import { BlockFilter } from '../../index.js';
import { PROJECT_ROOT } from '../support/browser.js';
import { tempFolder } from '../support/trees.js';

const LIBRARY = JSON.stringify(join(PROJECT_ROOT, 'dist/cjs/index.js'));

/** One filter for both processes: its options are of every type, and all but `slow` change its bytes. */
const maskPlugin = (Base) => ({
  filters: [
    {
      id: 'mask',
      label: 'Masking',
      options: [
        { name: 'value', label: 'Mask value', type: 'integer', min: 1, max: 100, default: 1 },
        { name: 'style', label: 'Style', type: 'string', choices: ['plain', 'odd'], default: 'plain' },
        { name: 'slow', label: 'Take time', type: 'boolean', default: false },
      ],
      create({ value, style, slow }) {
        const flip = (block) => block.map((byte) => byte ^ (style === 'odd' ? value + 128 : value));
        const encodeAsync = (block) => new Promise((done) => setTimeout(done, slow ? 200 : 0, flip(block)));
        return Object.assign(new Base(), { id: 'mask', encode: flip, decode: flip, encodeAsync });
      },
    },
  ],
});
export const plugins = [maskPlugin(BlockFilter)];

/** The same plugin as a module for `--plugin`. */
export function writePluginFile() {
  const text = `module.exports = (${maskPlugin})(require(${LIBRARY}).BlockFilter);`;
  return join(tempFolder({ 'mask.cjs': text }), 'mask.cjs');
}
