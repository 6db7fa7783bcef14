import type { Limits } from '../limits.js';
import type { Secret } from '../secret.js';
import type { Warning } from '../source-values.js';
import type { OutputStream, VirtualStream } from '../streams/virtual-stream.js';
import type { DiskInput } from './disk-input.js';
import type { FilterSpec } from './filter.js';
import type { PluginSet } from './plugin-set.js';
import type { Part, PublicKeys } from './publishing.js';

/** One file, folder or deletion mark in an archive's table. */
export interface ArchiveEntry {
  /** As stored; `\` separates too. Parents are implied, the last of a repeated path wins, and one that would leave the root is not mounted. */
  path: string;
  /** Default: `file`. */
  type?: 'file' | 'directory' | 'deleted';
  /** What a read returns. */
  size?: number;
  /** Where the entry's bytes start in the archive. Without `open`, they are the file. */
  offset?: number;
  /** How many bytes its data takes, if not `size`. */
  storedSize?: number;
  /** At most this many bytes lie between `offset` and the data. `preload` fetches them with it. */
  headerSize?: number;
  /** For `details`: what was done to the bytes, such as `deflate`. */
  filters?: readonly string[];
  modified?: Date;
  /** The format's own checksum of the contents, if it has one. It tells `watch` which files a rebuild changed. */
  checksum?: number | string;
  /** For an entry that is not just a byte range. `archive` is the stream that was probed; it must stay open. */
  open?(archive: VirtualStream): VirtualStream;
}

/** A symbolic link in an archive. `target` is relative to the link's folder. */
export interface ArchiveLink {
  path: string;
  target: string;
}

/** @internal The files of an archive that cannot seek, decoded in memory. */
export interface HeldContents {
  /** The bytes that they take. */
  readonly size: number;
  /** Whether they stay in memory. Those that do not are decoded again when they are read. */
  hold(isHeld: boolean): void;
}

/** What an archive holds. */
export interface ArchiveTable {
  entries: Iterable<ArchiveEntry>;
  /** Each shows what it leads to, if that is inside the archive. The others are reported. */
  links?: readonly ArchiveLink[];
  /** With `context.file`: the path of an archive with the same files, which is read in this one's place. */
  standIn?: string;
  /** @internal */
  held?: HeldContents;
  /** For a format that stores no names: finds a file by its clean path. `entries` is then empty. */
  find?(path: string): ArchiveEntry | undefined;
  /** Whether any of it needs a secret. */
  encrypted?: boolean;
  /** Faults that leave the rest usable. Opening the archive warns of them, and `verify` reports them. */
  problems?: readonly string[];
  /** Further faults, which take too much reading to look for on opening. Only `verify` calls it. */
  findProblems?(signal?: AbortSignal): Promise<readonly string[]>;
}

/** How one file lies in its archive. */
export interface EntryDetails {
  size: number;
  storedSize: number;
  /** The ids of its filters, in the order in which written data passed through them. */
  filters: string[];
  /** For a .jpak: the same filters with their options, as `pack` takes them. */
  chain?: FilterSpec[];
  /** The SHA-256 of its contents, in hexadecimal. */
  hash: string;
}

/** What an archive says about itself as a whole. */
export interface ArchiveFacts {
  encrypted: boolean;
  /** False if files can be read by name only. */
  listable: boolean;
  /** Stands for the whole content. For a patch, the content that it leads to. */
  contentId?: string;
  /** For a patch: the content id that it starts from. */
  baseId?: string;
  /** Whether it carries a signature. Only opening it with a `publicKey` checks that. */
  signed?: boolean;
  /** True for an installed copy that has only the chosen files of its release. No patch fits it. */
  partial?: boolean;
  /** The number that its publisher gave it. */
  release?: number;
  /** What its publisher calls it. All versions of one archive have the same id. */
  id?: string;
}

/**
 * Where on disk an archive is.
 * @sealed
 */
export interface ArchiveFile {
  /** Absolute. */
  path: string;
  /** Differs once the file has been changed or replaced. */
  version: string;
  /** @internal */
  openStandIn(path: string): VirtualStream;
}

/**
 * What a format may use while it opens an archive.
 * @sealed
 */
export interface ArchiveContext {
  secret: Secret | undefined;
  /** A `TextDecoder` label, for formats whose names may be in a legacy code page. */
  nameEncoding: string | undefined;
  limits: Limits;
  signal: AbortSignal | undefined;
  /** Opens `path` in the folder whose path is the archive's own plus `suffix`. Only for archives on disk. */
  openBeside?(suffix: string, path: string): VirtualStream;
  /** For an archive that is a file on disk. */
  file?: ArchiveFile | undefined;
  /** @internal */
  publicKey?: PublicKeys | undefined;
  /** @internal Says so where no `file` is given. */
  isOnDisk?: boolean;
  /**
   * @internal For an archive at a path or URL: its own bytes, followed by the contents of these parts. Those of a copy
   * that `isInstalled` may be deleted by an update while it is open.
   */
  joinParts?: ((parts: readonly Part[], isInstalled?: boolean) => Promise<VirtualStream>) | undefined;
  /** @internal */
  plugins: PluginSet;
}

/** @internal A file on disk that is read as it lies, and so needs no stream. */
export interface PlainFile {
  /** False if that fails, or if the file has not exactly as many bytes as `target`. Opening it then says why. */
  readInto(target: Uint8Array): boolean;
}

/**
 * One thing to put in an archive.
 * @sealed
 */
export interface PackItem {
  /** Clean. A folder comes before what lies in it. */
  readonly path: string;
  readonly type: 'file' | 'directory' | 'deleted';
  readonly size: number;
  /** The chain that the user chose for the file, checked, or `undefined` to leave it to the format. */
  readonly filters: readonly FilterSpec[] | undefined;
  /** Fails with `ERR_VFS_CHANGED` if the file no longer has `size`. The writer closes the stream. */
  open(): VirtualStream;
  /** @internal */
  readonly plainFile?: PlainFile | undefined;
  /** @internal */
  readonly diskInput?: DiskInput | undefined;
}

/** What only some formats can do. `pack` refuses to use one that the format does not list. */
export type WriterFeature = 'secret' | 'filters' | 'order' | 'update' | 'patch';

/**
 * One archive to write.
 * @sealed
 */
export interface WriteJob {
  /** Files come in the order in which they should be laid out. */
  items: readonly PackItem[];
  /** `pack` closes or aborts it. */
  output: OutputStream;
  secret: Secret | undefined;
  /** With `update`: the archive that is being replaced. */
  previous: VirtualStream | undefined;
  /** For a patch: the content ids that it starts from and leads to. */
  patch: { baseId: string; contentId: string } | undefined;
  limits: Limits;
  signal: AbortSignal | undefined;
  /** Call it as the bytes of files are dealt with. */
  advance(item: PackItem, bytes: number): void;
  warn(warning: Warning): void;
  /** @internal */
  plugins: PluginSet;
}

/** What a writer adds to the summary of a pack. */
export interface WriteSummary {
  contentId?: string;
  /** Files that equal an earlier one, and take no room of their own. */
  duplicates?: number;
  /** Files whose stored bytes were kept from the previous archive. */
  reused?: number;
}

/** A kind of archive, told by its content. */
export interface ArchiveFormat {
  readonly id: string;
  readonly label: string;
  /** `undefined` means "not mine", and the next format is asked. Throw for "mine, but damaged". */
  probe(archive: VirtualStream, context: ArchiveContext): Promise<ArchiveTable | undefined>;
  /** Present if `pack` can write the format. */
  readonly writer?: {
    readonly features: readonly WriterFeature[];
    /** @internal Whether it can sign an archive and write it in parts. */
    readonly publishes?: boolean;
    write(job: WriteJob): Promise<WriteSummary | void>;
  };
}
