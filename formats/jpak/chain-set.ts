import { AES_ID, aesType, createAes } from '../../filters/aes/aes-type.js';
import { capabilitiesOf } from '../../filters/block/capabilities.js';
import { deflateType } from '../../filters/deflate/deflate-filter.js';
import { VfsError } from '../../lib/errors.js';
import type { Filter, FilterSpec } from '../../lib/plugins/filter.js';
import type { PluginSet } from '../../lib/plugins/plugin-set.js';
import { ActiveChain } from './active-chain.js';
import type { Lock } from './container.js';
import { type Chain, LONGEST_CHAIN } from './layout.js';

type Specs = readonly FilterSpec[] | undefined;

/** Whether these are only our own deflate and AES. A plugin may have taken one's id. */
export const areBuiltIn = (filters: readonly FilterSpec[], plugins: PluginSet): boolean =>
  filters.every(({ type }) => [deflateType, aesType].includes(plugins.filter(type)));

/** The chains of an archive that is being written, each made when its first file comes. */
export class ChainSet {
  /** By the JSON of their filters. */
  readonly #byFilters = new Map<string, ActiveChain>();
  readonly #bySpecs = new Map<Specs, ActiveChain>();

  constructor(
    private readonly plugins: PluginSet,
    readonly lock: Lock,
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
    const { plugins, lock } = this;
    const filters = [...(specs ?? [plugins.resolveFilter({ type: deflateType.id })])];
    if (lock.keys && !filters.some(({ type }) => type === AES_ID)) filters.push({ type: AES_ID });
    if (filters.length > LONGEST_CHAIN)
      throw new VfsError('ERR_VFS_LIMIT', `A chain has at most ${LONGEST_CHAIN} filters.`);
    const name = JSON.stringify([filters, isDelta]);
    const chain = this.#byFilters.get(name) ?? (await this.#create(filters, isDelta));
    this.#byFilters.set(name, chain);
    if (!isDelta) this.#bySpecs.set(specs, chain);
    return chain;
  }

  async #create(filters: readonly FilterSpec[], isDelta: boolean): Promise<ActiveChain> {
    const { keys, repeating } = this.lock;
    const instances = await Promise.all(filters.map((spec) => this.#createFilter(spec)));
    const last = instances.at(-1);
    const checksummed = !(last && capabilitiesOf(last).authenticates);
    const kind = isDelta ? { hashed: true, delta: true } : this.isSigned && { hashed: true };
    return new ActiveChain(
      { filters, checksummed, ...kind },
      instances,
      !!keys,
      this.#byFilters.size,
      repeating,
    );
  }

  async #createFilter(spec: FilterSpec): Promise<Filter> {
    const { keys, repeating } = this.lock;
    return repeating && this.plugins.filter(spec.type) === aesType
      ? createAes(await keys!.deriveForFilter(AES_ID), repeating.nonceKey)
      : this.plugins.createFilter(spec, keys);
  }
}
