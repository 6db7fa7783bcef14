import type { Bytes } from '../../lib/bytes/bytes.js';
import type { Filter, FilterType } from '../../lib/plugins/filter.js';

export const AES_ID = 'aes';

/** The cipher is loaded here, on first use, so that a page without secrets never downloads it. */
export async function createAes(key: Bytes, nonceKey?: Bytes): Promise<Filter> {
  const { KeyedAes } = await import('./aes-blocks.js');
  return new KeyedAes(key, nonceKey);
}

export const aesType: FilterType = {
  id: AES_ID,
  label: 'AES-256-GCM encryption',
  options: [],
  create: async (_options, context) => createAes(await context.key()),
};
