// A filter that stores each byte as its difference from an earlier one. Put before deflate, it makes
// smooth data such as height maps and raw audio shrink further.
import { BlockFilter } from 'jade-vfs';

export class DeltaFilter extends BlockFilter {
  id = 'delta';

  constructor({ stride = 1 } = {}) {
    super();
    this.stride = stride;
  }

  encode(block) {
    for (let at = block.length - 1; at >= this.stride; at--) block[at] -= block[at - this.stride];
    return block;
  }

  decode(block) {
    for (let at = this.stride; at < block.length; at++) block[at] += block[at - this.stride];
    return block;
  }
}

/** @type {import('jade-vfs').Plugin} */
export default {
  filters: [
    {
      id: 'delta',
      label: 'Delta coding',
      options: [{ name: 'stride', label: 'Bytes per sample', type: 'integer', min: 1, max: 64, default: 1 }],
      create: (options) => new DeltaFilter(options),
    },
  ],
};
