import { digest } from '#digest';
import { AES_ID } from '../../filters/aes/aes-type.js';
import { type EncodedBlob, encodeBlob, encodeBlobInPlace } from '../../filters/blob/blob-in-memory.js';
import type { BlockFilter } from '../../filters/block/block-filter.js';
import { capabilitiesOf } from '../../filters/block/capabilities.js';
import type { BlobSettings } from '../../filters/blob/create-blob.js';
import { deflateType } from '../../filters/deflate/deflate-filter.js';
import { fromHex } from '../../lib/bytes/bytes.js';
import { VfsError } from '../../lib/errors.js';
import type { Filter, FilterSpec } from '../../lib/plugins/filter.js';
import type { PluginSet } from '../../lib/plugins/plugin-set.js';
import type { Keys } from '../../lib/secret.js';
import { BINDING_SIZE, type Chain, LONGEST_CHAIN, NO_BINDING } from './layout.js';

/** A chain that an archive is being written with. */
export interface ActiveChain extends Chain {
  /** Equal for equal chains, in any archive. */
  key: string;
  position: number;
  instances: Filter[];
  settingsFor(hash: string): BlobSettings;
  /** Leaves `plain` as it is, but the result may share its memory. */
  encode(plain: Uint8Array, hash: string): Promise<EncodedBlob>;
}

type Specs = readonly FilterSpec[] | undefined;

/**
 * Under a secret the binding is random, so that no other build's tags fit. Otherwise the output must be repeatable,
 * so it comes from the content. Where every filter ignores it, zeros keep it out of the index.
 */
function binder(filters: readonly Filter[], keys: Keys | undefined): (hash: string) => Uint8Array {
  if (keys) return () => digest.random(BINDING_SIZE);
  if (filters.every((filter) => capabilitiesOf(filter).ignoresBinding)) return () => NO_BINDING;
  return (hash) => fromHex(hash.slice(0, 2 * BINDING_SIZE));
}

/** The chains of an archive that is being written, each made when its first file comes. */
export class ChainSet {
  /** By the JSON of their filters. */
  readonly #byFilters = new Map<string, ActiveChain>();
  readonly #bySpecs = new Map<Specs, ActiveChain>();

  constructor(
    private readonly plugins: PluginSet,
    private readonly keys: Keys | undefined,
  ) {}

  /** As the index records them. */
  get all(): Chain[] {
    return [...this.#byFilters.values()].map(({ filters, checksummed }) => ({ filters, checksummed }));
  }

  /** The chain, if these very specs have been activated. */
  get(specs: Specs): ActiveChain | undefined {
    return this.#bySpecs.get(specs);
  }

  /** With a secret, every chain encrypts: AES goes last unless the chain has it already. */
  async activate(specs: Specs): Promise<ActiveChain> {
    const { plugins, keys } = this;
    const filters = [...(specs ?? [plugins.resolveFilter({ type: deflateType.id })])];
    if (keys && !filters.some(({ type }) => type === AES_ID)) filters.push({ type: AES_ID });
    if (filters.length > LONGEST_CHAIN)
      throw new VfsError('ERR_VFS_LIMIT', `A chain has at most ${LONGEST_CHAIN} filters.`);
    const name = JSON.stringify(filters);
    const chain = this.#byFilters.get(name) ?? (await this.#create(filters));
    this.#byFilters.set(name, chain);
    this.#bySpecs.set(specs, chain);
    return chain;
  }

  async #create(filters: readonly FilterSpec[]): Promise<ActiveChain> {
    const { plugins, keys } = this;
    const instances = await Promise.all(filters.map((spec) => plugins.createFilter(spec, keys)));
    const last = instances.at(-1);
    const checksummed = !(last && capabilitiesOf(last).authenticates);
    const key = JSON.stringify({ filters, checksummed });
    const bindingFor = binder(instances, keys);
    const settingsFor = (hash: string): BlobSettings => ({ binding: bindingFor(hash), checksummed });
    const encode: ActiveChain['encode'] = instances.every((filter) => capabilitiesOf(filter).leavesInputAlone)
      ? (plain, hash) => encodeBlobInPlace(plain, instances as BlockFilter[], settingsFor(hash))
      : (plain, hash) => encodeBlob(plain, instances, settingsFor(hash));
    return { filters, checksummed, key, position: this.#byFilters.size, instances, settingsFor, encode };
  }
}
