import type { Bytes } from '../bytes/bytes.js';
import type { OutputStream, VirtualStream } from '../streams/virtual-stream.js';
import type { OptionDescription, OptionValue, OptionValues } from './options.js';

/** A stream that wraps a stream. Closing or aborting the wrapper does the same to what it wraps. */
export interface Filter {
  /** Recorded with the data. */
  readonly id: string;
  /** `size` is how many bytes went into the filter. `binding` identifies the stored blob, and not its path. */
  applyForRead(input: VirtualStream, context: { size: number; binding: Uint8Array }): VirtualStream;
  applyForWrite(output: OutputStream, context: { binding: Uint8Array }): OutputStream;
  /** Loads code or derives keys ahead of a save, which may come when there is no network and no time. */
  prepare?(): Promise<void>;
  /** @internal Present where the key comes from a password: the same filter, with that stretched under this salt. */
  readonly withSalt?: ((salt: Uint8Array) => Filter) | undefined;
}

/** A filter by its type's id, with its options: `{ type: 'deflate', level: 9 }`. */
export interface FilterSpec {
  type: string;
  [option: string]: OptionValue | undefined;
}

/**
 * What a filter's factory may use.
 * @sealed
 */
export interface FilterContext {
  /** 32 bytes derived from the secret for this filter type alone. Rejects with `ERR_VFS_SECRET` if there is none. */
  key(): Promise<Bytes>;
}

/** Makes filters from data: an archive's index, XML, the command line or a form. */
export interface FilterType {
  /** The id of the filters that it makes. Matched without regard to case. */
  readonly id: string;
  readonly label: string;
  /** An archive records their values with the data, so no option may be a secret. Use `context.key()`. */
  readonly options?: readonly OptionDescription[];
  create(options: OptionValues, context: FilterContext): Promise<Filter> | Filter;
}
