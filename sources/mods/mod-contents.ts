// What an open mod holds: where its root is, and what its manifest says.
import { VfsError, codeOf, explain, messageOf, quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { enforceLimit, resolveLimits } from '../../lib/limits.js';
import { cleanPath, folderOf, joinPath, nameOf } from '../../lib/paths/path.js';
import { LITTER } from '../../lib/paths/litter.js';
import type { MountOptions } from '../../lib/mount-options.js';
import { Vfs } from '../../lib/vfs.js';
import { StorageSource } from '../storage/storage-source.js';
import { type ManifestContext, checkManifest, parseManifest } from './manifest.js';
import type { ModManifest, ModsOptions } from './mod-types.js';
import { findUnserved } from './unserved.js';
import { ModLayout } from './wrapper-folder.js';

/** Something wrong with a mod itself, whatever else is installed. */
export interface Fault {
  code: 'unreadable' | 'unsigned' | 'bad-manifest' | 'empty' | 'wrong-base' | 'included';
  error: VfsError;
}

/** What looking into a mod finds. */
export interface ModContents {
  /** The folder that holds its manifest. */
  root?: string;
  wrappedIn?: string;
  manifest?: ModManifest;
  /** The id that its manifest gives, which no renaming changes. */
  ownId?: string;
  fault?: Fault;
  /** The path of the archive that is the real mod, where this is only what it was shipped in. */
  onlyArchive?: string;
  /** What a player should know of it, though it loads. */
  notes: string[];
}

/** A glob for just this path. */
const literally = (path: string): string => `/${path.replace(/[*?[{}]/g, '[$&]')}`;

/** How a mod shows among the others. Each has its own manifest at the same path, so none is shown. */
export function mountOptionsOf({ root, wrappedIn }: ModContents, options: ModsOptions): MountOptions {
  const hidden = options.manifest === undefined ? [] : [literally(cleanPath(options.manifest))];
  return {
    from: options.unwrap ? wrappedIn : root,
    exclude: [...LITTER, ...hidden],
    checkBase: options.checkBase,
  };
}

/** One mod alone, unwrapped, with the manifest and pictures that lie beside its wrapper. Closing it leaves the mod open. */
function viewOf(source: FileSource, { root = '', wrappedIn = root }: Omit<ModContents, 'notes'>): Vfs {
  const view = new Vfs({ name: source.name });
  const show = (options: MountOptions): void => {
    view.mount(new Vfs()).mount(source, { ...options, keepOpen: true, anonymous: true });
  };
  show({ from: wrappedIn, exclude: LITTER });
  if (wrappedIn === root) return view;
  const wrapper = cleanPath(wrappedIn.slice(root.length)).split('/')[0];
  show({ from: root, exclude: [...LITTER, literally(wrapper)] });
  return view;
}

const views = new WeakMap<FileSource, { key: string; view: Vfs }>();

/** The view that callers get. One serves them all, until it is closed or the mod's root moves. */
export function filesOf(source: FileSource, contents: ModContents): FileSource {
  const key = `${contents.root}\0${contents.wrappedIn}`;
  const known = views.get(source);
  // A Vfs that is closed has no sources.
  if (known?.key !== key || known.view.sources.length === 0)
    views.set(source, { key, view: viewOf(source, contents) });
  return views.get(source)!.view;
}

/** Reads the manifest at `contents.root`, and adds its id and what it warns of to `contents`. */
export async function manifestOf(
  source: FileSource,
  defaultId: string,
  contents: ModContents,
  options: ModsOptions,
): Promise<ModManifest | undefined> {
  const { manifest, readManifest, signal } = options;
  const file = manifest === undefined ? undefined : joinPath(contents.root!, cleanPath(manifest));
  const limits = resolveLimits(options.limits);
  const context: ManifestContext = {
    defaultId,
    limits,
    warn: (message) => void contents.notes.push(message),
    onId: (id) => void (contents.ownId = id),
  };
  const place = file === undefined ? 'Its manifest' : quote(file);
  const files = readManifest && viewOf(source, contents);
  let given: unknown;
  try {
    if (file !== undefined) enforceLimit(limits, 'manifestSize', source.stat(`/${file}`)!.size);
    given = await (files ? readManifest(files) : source.readFile(`/${file}`, { signal }));
  } catch (error) {
    throw explain(error, place, {}, signal);
  } finally {
    await files?.close();
  }
  if (!files) return parseManifest(given as Uint8Array, file!, context);
  return given === undefined ? undefined : checkManifest(given, () => place, context);
}

/** Why the game may find nothing in a mod that loads. */
function layoutNotes(
  layout: ModLayout,
  { root = '', wrappedIn = root }: ModContents,
  unwrap?: boolean,
): string[] {
  const notes = [];
  for (let inner = root; inner !== ''; inner = folderOf(inner)) {
    const outside = layout.contentsOf(folderOf(inner)).find(({ name }) => name !== nameOf(inner));
    if (outside)
      notes.push(
        `${quote(outside.path)} is not mounted, since it lies outside ${quote(root)}, which has the manifest.`,
      );
  }
  if (wrappedIn !== root && !unwrap) {
    const advice = 'Move its contents up, or turn on the Unwrap option.';
    notes.push(
      `It is wrapped in an extra top folder, ${quote(wrappedIn)}, so the game will not find its files. ${advice}`,
    );
  }
  const suspect = wrappedIn === root ? layout.suspectIn(root) : undefined;
  if (suspect)
    notes.push(`Its files seem to be wrapped in ${quote(suspect)}. If it has no effect, move them up.`);
  return notes;
}

/** A broken manifest is the result's `fault`. It throws if the mod cannot be listed. */
export async function readContents(
  source: FileSource,
  defaultId: string,
  options: ModsOptions,
): Promise<ModContents> {
  const { manifest, readManifest, game, signal } = options;
  const isListable = !(source instanceof StorageSource) || source.info.listable;
  const layout = isListable ? new ModLayout(source, game) : undefined;
  const contents: ModContents = { notes: [] };
  try {
    if (manifest !== undefined)
      contents.root = layout
        ? layout.folderWith(cleanPath(manifest))
        : source.exists(manifest)
          ? ''
          : undefined;
    contents.wrappedIn = layout?.guessWrapper(contents.root ?? '') ?? (contents.root || undefined);
    if (manifest === undefined ? readManifest : contents.root !== undefined)
      contents.manifest = await manifestOf(source, defaultId, contents, options);
  } catch (cause) {
    signal?.throwIfAborted();
    if (codeOf(cause) !== 'ERR_VFS_CONFIG' && contents.root === undefined && !readManifest) throw cause;
    const error = new VfsError(codeOf(cause) ?? 'EIO', messageOf(cause), { source: source.name, cause });
    return { ...contents, fault: { code: 'bad-manifest', error } };
  }
  if (!layout) return contents;
  const unserved = findUnserved(source, layout, contents.root ?? '');
  if (unserved?.isAll) {
    const error = new VfsError('ERR_VFS_MOD', unserved.message, { source: source.name });
    const onlyArchive = contents.manifest ? undefined : unserved.onlyArchive;
    return { ...contents, fault: { code: 'empty', error }, onlyArchive };
  }
  contents.notes.push(
    ...layoutNotes(layout, contents, options.unwrap),
    ...(unserved ? [unserved.message] : []),
  );
  return contents;
}
