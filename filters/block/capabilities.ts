import type { Filter } from '../../lib/plugins/filter.js';

/**
 * What a class of filter promises about itself, in `static capabilities`. Each promise saves time or space, and
 * `checkFilter` tests it. A subclass may change what was promised, so it inherits none: it declares its own.
 */
export interface FilterCapabilities {
  /**
   * `applyForRead` only decodes blocks, so a file of one block is read by one call of `decode`. This one goes with
   * the method: `BlockFilter` declares it, and it holds until a subclass overrides `applyForRead`.
   */
  readonly readsByBlocks?: boolean;
  /**
   * `applyForWrite` only encodes blocks, and `encode` neither changes nor transfers the memory that it is given.
   * Packing then hands it parts of the file itself, and not copies.
   */
  readonly leavesInputAlone?: boolean;
  /** What is stored does not depend on `binding`. An archive without a secret then records none. */
  readonly ignoresBinding?: boolean;
  /** A block that kept its length also kept its bytes. A file that kept its length is read without `decode`. */
  readonly storesPlainBlocks?: boolean;
  /** `decode` is offered `context.output`, and may write its result there to save a copy. */
  readonly decodesIntoOutput?: boolean;
  /** Reading fails if a stored byte or the binding is wrong. As the last filter, it needs no checksums after it. */
  readonly authenticates?: boolean;
}

/** What the class whose prototype this is declares itself. */
function declaredBy(prototype: object | null): FilterCapabilities | undefined {
  const type = prototype && Object.getOwnPropertyDescriptor(prototype, 'constructor')?.value;
  return type && Object.hasOwn(type, 'capabilities') ? type.capabilities : undefined;
}

function resolve(filter: Filter): FilterCapabilities {
  const own = declaredBy(Object.getPrototypeOf(filter));
  let reader: object | null = filter;
  while (reader && !Object.hasOwn(reader, 'applyForRead')) reader = Object.getPrototypeOf(reader);
  return { ...own, readsByBlocks: own?.readsByBlocks ?? declaredBy(reader)?.readsByBlocks };
}

/** Every read of a small file asks. */
const resolved = new WeakMap<Filter, FilterCapabilities>();

/** The promises that hold for a filter. */
export function capabilitiesOf(filter: Filter): FilterCapabilities {
  let capabilities = resolved.get(filter);
  if (!capabilities) resolved.set(filter, (capabilities = resolve(filter)));
  return capabilities;
}
