// What the page and its server say to each other. Paths in the archive are clean, with no leading slash.
import type {
  Comparison,
  FilterSpec,
  ImportRule,
  LeftOut,
  ModManifest,
  OptionDescription,
  PackRule,
  Progress,
  Project,
  StorageInfo,
} from '../../index.js';
import type { UpdateCost } from '../../updates/update-cost.js';
import type { LiveCommand, LiveView } from './live-protocol.js';

export type Chain = readonly FilterSpec[];

/** What does not change while the server runs. */
export interface Setup {
  filters: { id: string; label: string; options: readonly OptionDescription[] }[];
  importers: (Setup['filters'][number] & { endings: readonly string[] })[];
  /** The formats that can be written. */
  formats: { id: string; label: string; features: readonly string[] }[];
  /** Where the file picker offers to start. */
  places: { label: string; path: string }[];
  /** The source from the command line, if it still waits for its password. */
  locked: string | undefined;
  /** What a game connects to, from the server's root. */
  livePath: string;
}

/** What a project says about a release. Only a .jpak has use for it. */
export type Publishing = Pick<
  Project,
  'partSize' | 'keep' | 'release' | 'deltaFrom' | 'keyFile' | 'host' | 'previous'
>;

/** The fields of the project that say where and how the archive is built. */
export interface BuildSettings extends Publishing {
  output: string | undefined;
  format: string;
  encrypt: boolean;
}

/** Settings, with the password, which is never part of a project. */
export type BuildRequest = BuildSettings & { output: string; secret?: string };

/** The work that is open, without its files. */
export interface WorkState {
  /** Differs for each thing that is opened. */
  id: string;
  kind: 'new' | 'folder' | 'archive' | 'configuration' | 'project';
  name: string;
  /** Stands for what the user has done so far. */
  step: number;
  /** What was opened. */
  location: string | undefined;
  projectFile: string | undefined;
  /** A path without an extension, to offer for new files. */
  stem: string;
  archive: StorageInfo | undefined;
  /** Why it cannot be changed, if it cannot. */
  readOnly: string | undefined;
  settings: BuildSettings;
  /** Whether a build can be encrypted without asking for a password. */
  hasSecret: boolean;
  hasLayers: boolean;
  /** Differs whenever the layers may, even where no file of the archive does. */
  layersVersion: number | undefined;
  /** Whether a running game's reads are held. */
  isHolding: boolean;
  unsaved: boolean;
  /** What undo and redo would do. */
  undo: string | undefined;
  redo: string | undefined;
  filters: Chain;
  rules: readonly PackRule[];
  exclude: readonly string[];
  allow: readonly string[];
  imports: readonly ImportRule[];
  /** Why files could not be imported. Nothing is built while there are any. */
  importFailures: string[];
  /** How many files the project lays out first. */
  ordered: number;
  /** How many files and folders are on the disk, but not in the archive. */
  leftOut: number;
  /** Why inputs and edits of the project cannot be used just now. */
  missing: string[];
  notices: string[];
}

/**
 * A rule of -1 is the default chain. `origin` names the source that the file comes from. The rest is there once the
 * file has been stored with its chain: `method` is how a format without filters, such as ZIP, has stored it, and files
 * with one `share` have their stored bytes in common.
 */
export type FileRow = [
  path: string,
  size: number,
  rule: number,
  origin: string,
  storedSize?: number,
  method?: string,
  share?: string,
];

/** Files that an importer converts together, with what it makes of them. */
export interface ImportGroup {
  /** Its place in `imports`. */
  rule: number;
  from: { path: string; size: number }[];
  made: string[];
  failure: string | undefined;
}

/** Every name of the work, or with `base`, what has changed since that version. A folder comes before those in it. */
export interface Listing {
  version: number;
  base?: number;
  removed: string[];
  folders: string[];
  files: FileRow[];
  /** All of them. Absent if nothing has changed. */
  imports?: ImportGroup[];
}

export interface View {
  /** A later view has a higher one. */
  revision: number;
  work: WorkState;
  listing: Listing;
}

export interface DiskListing {
  path: string;
  /** From the top folder down to this one. */
  trail: { name: string; path: string }[];
  separator: string;
  /** Whether the path that was asked for is there. If it is no folder, its nearest folder is listed. */
  asked: { path: string; type: 'file' | 'folder' | 'missing' };
  entries: { name: string; path: string; isFolder: boolean; size: number }[];
}

/** For a `layer`, the path is its name. That and what is `private` are left out for safety, and can be let in. */
export interface LeftOutRow extends Omit<LeftOut, 'kind'> {
  kind: LeftOut['kind'] | 'private' | 'layer';
}

export interface LayerPart {
  layer: string;
  deleted: boolean;
  /** If not, it wins in the game on this machine, and the archive has the file of the next layer that does. */
  ships: boolean;
}

export interface LayerInfo {
  name: string;
  kind: string;
  /** How far it is nested, as one mod is in a folder of mods. */
  depth: number;
  isGroup: boolean;
  writable: boolean;
  /** How many of its files the game reads, and how many a higher layer hides. */
  wins: number;
  hidden: number;
  definedPaths: Record<string, string>;
  manifest?: ModManifest;
  /** For a mod that is not loaded. */
  whyLeftOut?: string;
  /** Whether that is for want of its password. */
  isLocked?: boolean;
  /** For one of the configuration's own sources that the archive goes without. */
  whyNotShipped?: string | undefined;
}

export interface LayerReport {
  layers: LayerInfo[];
  definedPaths: Record<string, string>;
  conflicts: { path: string; parts: LayerPart[] }[];
}

/** An archive with all the parts that it keeps, and how many of its former parts the build has deleted. */
export interface Upload {
  files: number;
  size: number;
  deletedParts: number;
}

export interface BuildSummary {
  output: string;
  files: number;
  size: number;
  storedSize: number;
  duplicates: number;
  reused: number;
  encrypted: boolean;
  /** False for a format that stores no names. */
  listable: boolean;
  /** The names of its parts, and of those that were not there before. */
  parts?: string[];
  newParts?: string[];
  upload?: Upload;
  signed?: boolean;
  release?: number;
  /** For a patch: how many files it deletes. */
  deleted?: number;
  warnings: string[];
}

export interface Verification {
  name: string;
  /** What was read, where that is not what the page shows. */
  scope: string | undefined;
  files: number;
  size: number;
  /** The files that have no checksum. */
  unchecked: number;
  problems: string[];
  isDamaged: boolean;
}

/** Without `newer`, the open work is the new version. */
export interface Versions {
  older: string;
  newer?: string;
}

/** Every call, by name. One that would replace something fails with `REPLACES` unless `replace` is set. */
export interface Calls {
  setup(request: object): Setup;
  view(request: object): View | null;
  /** Answers once the view is no longer that of `revision`. */
  follow(request: { revision: number }): View;
  browse(request: { path: string; from?: string }): DiskListing;
  /** Without a path, starts an empty archive. Fails with `UNSAVED` where others fail with `REPLACES`. */
  open(request: { path?: string; replace?: boolean }): View;
  refresh(request: object): View;
  beginDrop(request: object): { folder: string };
  openDrop(request: { folder: string }): View;
  add(request: { paths: string[]; into: string; contentsOnly?: boolean; replace?: boolean }): View;
  /** This and `rename` fail with `UNIMPORTS` if an import rule would lose files, unless `unimport` is set. */
  move(request: { paths: string[]; into: string; replace?: boolean; unimport?: boolean }): View;
  rename(request: { path: string; name: string; unimport?: boolean }): View;
  /** `isUnread` words the step as leaving files out. */
  remove(request: { paths: string[]; isUnread?: boolean }): View;
  makeFolder(request: { into: string; name: string }): View;
  setChain(request: { paths: string[]; filters: Chain }): View;
  configure(request: Pick<Project, 'filters' | 'rules' | 'exclude' | 'allow' | 'imports' | 'order'>): View;
  forgetMissing(request: object): View;
  /** Makes the settings the project's, without a build. */
  keepSettings(request: BuildRequest & { replace?: boolean }): View;
  undo(request: object): View;
  redo(request: object): View;
  saveProject(request: { path: string; replace?: boolean }): View;
  layersOf(request: { path: string }): LayerPart[];
  layers(request: object): LayerReport;
  /** Chooses whether one of the configuration's own sources goes into the archive. */
  shipLayer(request: { name: string; ships: boolean }): View;
  /** Opens an encrypted mod of the configuration. */
  unlockMod(request: { name: string; secret: string }): View;
  leftOut(request: object): LeftOutRow[];
  /** Lets a file or folder ship that looks private. */
  allow(request: { path: string }): View;
  /** The patterns that match nothing. */
  idlePatterns(request: object): { rules: string[]; exclude: string[] };
  duplicates(request: object): string[][];
  /** What to install for each importer that cannot run, by its id. */
  importerNeeds(request: object): Record<string, string>;
  /** Does what is asked, and gives the reads of the run `game` from the number `from` on. */
  live(request: LiveCommand & { game?: string; from?: number }): LiveView;
  /** The files of the work that no game has read, and how many were read. */
  unread(request: object): { paths: string[]; read: number };
  useReadOrder(request: object): View;
  /** A place to offer for a new signing key, which is not uploaded with `output`. */
  keyPlace(request: { output: string }): string;
  /** Writes a new signing key, never over a file, and not where it would be uploaded with `output`. */
  makeKey(request: { path: string; output?: string }): { path: string; publicKey: string };
  /** The settings become the project's, unless they are for `once`. */
  build(request: BuildRequest & { once?: boolean; replace?: boolean }): BuildSummary;
  /** Builds into a temporary folder, to tell how many of its bytes a player of `older` would download. */
  estimate(request: BuildRequest & { older: string }): UpdateCost & { whole: number };
  nextRelease(request: Publishing & { output: string }): { release?: number };
  extract(request: { to: string; paths?: string[]; replace?: boolean }): {
    files: number;
    size: number;
    warnings: string[];
  };
  verify(request: { path?: string }): Verification;
  compare(request: Versions): Comparison & { encrypted: boolean };
  /** Fails with `OUTDATED` unless the versions are still those that were compared. */
  patch(
    request: Versions & {
      approved: Pick<Comparison, 'baseId' | 'contentId'>;
      output: string;
      encrypt: boolean;
      secret?: string;
      keyFile?: string;
      replace?: boolean;
    },
  ): BuildSummary;
}

/** What any call may carry. */
export interface Envelope {
  /** The `step` that the user saw. If there has been another since, the call fails with `STALE`. */
  seen?: number;
  /** The version of the listing that the page has. */
  since?: number;
  secrets?: Record<string, string>;
}

export type CallName = keyof Calls;
export type CallRequest<Name extends CallName> = Parameters<Calls[Name]>[0];
export type CallResult<Name extends CallName> = ReturnType<Calls[Name]>;

/** `LOCKED` asks for the password of `path`, to be sent as `secrets[path]` with the same call. */
export interface Failure {
  code: 'LOCKED' | 'REPLACES' | (string & {});
  message: string;
  path?: string;
}

/** One line of an answer. The last is a result or a failure. */
export type Message = { progress: Progress } | { result: unknown } | { failure: Failure };
