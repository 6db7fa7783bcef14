import type { Bytes } from '../bytes/bytes.js';
import type { FileSource } from '../file-source.js';
import type { Limits } from '../limits.js';
import type { Secret } from '../secret.js';
import type { Warning } from '../source-values.js';
import type { Progress, VirtualStream } from '../streams/virtual-stream.js';
import type { ArchiveFormat } from './archive-format.js';
import type { FilterType } from './filter.js';
import type { BatchImporter, Importer } from './importer.js';
import type { OptionDescription, OptionValues } from './options.js';
import type { PublicKeys } from './publishing.js';
import type { ZipMethod } from './zip-method.js';

/** Filters, source types, archive formats and importers from outside the package. One with a built-in's id replaces it. */
export interface Plugin {
  filters?: readonly FilterType[];
  sources?: readonly SourceType[];
  formats?: readonly ArchiveFormat[];
  importers?: readonly (Importer | BatchImporter)[];
  zipMethods?: readonly ZipMethod[];
}

/** What the async calls share. Each uses those that apply to it. */
export interface CommonOptions {
  plugins?: readonly Plugin[];
  limits?: Partial<Limits>;
  signal?: AbortSignal;
  fetch?: typeof fetch;
  onProgress?: (progress: Progress) => void;
  onWarning?: (warning: Warning) => void;
}

/** Where an archive is: a path, a URL, bytes, a `Blob` or an open stream. */
export type StorageInput = string | URL | ArrayBuffer | ArrayBufferView | Blob | VirtualStream;

/** For `openStorage`. */
export interface StorageOptions extends CommonOptions {
  /** Only an archive that one of these keys has signed opens, and every read is checked against the signature. */
  publicKey?: PublicKeys;
  /** Default: the file's name. */
  name?: string;
  /** Ignored by an archive that is not encrypted. */
  secret?: Secret;
  /** A `TextDecoder` label, for ZIP names in a legacy code page. */
  nameEncoding?: string;
}

/**
 * What a source type's factory may use.
 * @sealed
 */
export interface SourceContext extends CommonOptions {
  /** The name that the user gave the source, if any. */
  name: string | undefined;
  /** The secret that the user named for the source, if any. */
  secret: Secret | undefined;
  /** Makes a path or URL, as the user wrote it, absolute. */
  resolvePath(path: string): string;
  /** Opens an archive with the caller's plugins and settings, and by default this source's name and secret. */
  openStorage(from: StorageInput, options?: StorageOptions): Promise<FileSource>;
  /** The layers below this one as they look from its mount point, once they are open. Only for looking at names. */
  below(): Promise<FileSource>;
  /** 32 bytes derived from the secret for this source type alone. Rejects with `ERR_VFS_SECRET` if there is none. */
  key(): Promise<Bytes>;
}

/** Makes sources from a `FilesSource` element. */
export interface SourceType {
  /** The element's `Type`. Matched without regard to case. */
  readonly id: string;
  readonly label: string;
  /** The element's further attributes. */
  readonly options?: readonly OptionDescription[];
  /** Throws `ENOENT` if what it should open is not there, which `Optional` excuses. */
  create(options: OptionValues, context: SourceContext): Promise<FileSource> | FileSource;
}
