import { AES_ID } from '../../filters/aes/aes-type.js';
import { capabilitiesOf } from '../../filters/block/capabilities.js';
import { deflateType } from '../../filters/deflate/deflate-filter.js';
import { VfsError } from '../../lib/errors.js';
import type { FilterSpec } from '../../lib/plugins/filter.js';
import type { PluginSet } from '../../lib/plugins/plugin-set.js';
import type { Keys } from '../../lib/secret.js';
import { ActiveChain } from './active-chain.js';
import { type Chain, LONGEST_CHAIN } from './layout.js';

type Specs = readonly FilterSpec[] | undefined;

/** The chains of an archive that is being written, each made when its first file comes. */
export class ChainSet {
  /** By the JSON of their filters. */
  readonly #byFilters = new Map<string, ActiveChain>();
  readonly #bySpecs = new Map<Specs, ActiveChain>();

  constructor(
    private readonly plugins: PluginSet,
    readonly keys: Keys | undefined,
    private readonly isSigned: boolean,
  ) {}

  /** As the index records them. */
  get all(): Chain[] {
    return [...this.#byFilters.values()].map(({ recorded }) => recorded);
  }

  /** The chain, if these very specs have been activated. */
  get(specs: Specs): ActiveChain | undefined {
    return this.#bySpecs.get(specs);
  }

  /** With a secret, every chain encrypts: AES goes last unless the chain has it already. */
  async activate(specs: Specs, isDelta = false): Promise<ActiveChain> {
    const { plugins, keys } = this;
    const filters = [...(specs ?? [plugins.resolveFilter({ type: deflateType.id })])];
    if (keys && !filters.some(({ type }) => type === AES_ID)) filters.push({ type: AES_ID });
    if (filters.length > LONGEST_CHAIN)
      throw new VfsError('ERR_VFS_LIMIT', `A chain has at most ${LONGEST_CHAIN} filters.`);
    const name = JSON.stringify([filters, isDelta]);
    const chain = this.#byFilters.get(name) ?? (await this.#create(filters, isDelta));
    this.#byFilters.set(name, chain);
    if (!isDelta) this.#bySpecs.set(specs, chain);
    return chain;
  }

  async #create(filters: readonly FilterSpec[], isDelta: boolean): Promise<ActiveChain> {
    const { plugins, keys } = this;
    const instances = await Promise.all(filters.map((spec) => plugins.createFilter(spec, keys)));
    const last = instances.at(-1);
    const checksummed = !(last && capabilitiesOf(last).authenticates);
    const kind = isDelta ? { hashed: true, delta: true } : this.isSigned && { hashed: true };
    return new ActiveChain({ filters, checksummed, ...kind }, instances, !!keys, this.#byFilters.size);
  }
}
