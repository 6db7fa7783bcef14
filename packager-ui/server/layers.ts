import {
  FilteredSource,
  type FileSource,
  HardDiskSource,
  type ModInfo,
  type ModsSource,
  type Provider,
  StorageSource,
  Vfs,
} from '../../index.js';
import { innerSources } from './encryption.js';
import { shippingIn, unshippedIn } from './layer-choice.js';
import type { LayerInfo, LayerPart, LayerReport } from './protocol.js';
import type { Work } from './work.js';

const partsOf = (providers: readonly Provider[], ships: (source: FileSource) => boolean): LayerPart[] =>
  providers.map(({ source, deleted }) => ({ layer: source.name, deleted, ships: ships(source) }));

function kindOf(source: FileSource): string {
  if (source instanceof StorageSource) {
    const { format, baseId, encrypted } = source.info;
    return `${encrypted ? 'Encrypted ' : ''}${format} ${baseId ? 'patch' : 'archive'}`;
  }
  if (source instanceof Vfs) return 'mods' in source ? 'Mods' : 'Group';
  if (source instanceof FilteredSource) return 'Filtered folder';
  return source instanceof HardDiskSource ? 'Folder' : 'Source';
}

/** By the source itself, since two layers may have one name. */
function tally(sources: (FileSource | undefined)[]): (source: FileSource) => number {
  const counts = new Map<FileSource | undefined, number>();
  for (const source of sources) counts.set(source, (counts.get(source) ?? 0) + 1);
  return (source) => counts.get(source) ?? 0;
}

const familyOf = (source: FileSource): FileSource[] => [source, ...innerSources(source).flatMap(familyOf)];

/** The mods that a source has at any depth, loaded or not. */
export function modsIn(source: FileSource | undefined): ModInfo[] {
  return ((source ? familyOf(source) : []) as Partial<ModsSource>[]).flatMap(({ mods = [] }) => mods);
}

export const isLocked = ({ error }: ModInfo): boolean => error?.code === 'ERR_VFS_SECRET';

function leftOutMod(mod: ModInfo, depth: number): LayerInfo {
  const { name, manifest, reason } = mod;
  const whyLeftOut = isLocked(mod) ? 'It is encrypted.' : reason!.message;
  const nothing = { isGroup: false, writable: false, wins: 0, hidden: 0, definedPaths: {} };
  return { name, kind: 'Mod', depth, manifest, whyLeftOut, isLocked: isLocked(mod), ...nothing };
}

/** The layers of the work's configuration as the game has them, winner first, and where they clash. */
export function reportLayers(work: Work): LayerReport {
  const { configuration, open } = work;
  if (!configuration) return { layers: [], definedPaths: {}, conflicts: [] };
  const conflicts = configuration.conflicts();
  const [ships, unshipped] = [shippingIn(work), unshippedIn(work)];
  const files = configuration.getFiles('', { recurse: true });
  const winsOf = tally(files.map((path) => configuration.which(path)[0]?.source));
  const hiddenOf = tally(conflicts.flatMap(({ layers }) => layers.slice(1).map(({ source }) => source)));
  const layersIn = (vfs: Vfs, depth: number): LayerInfo[] => {
    const { mods = [] } = vfs as Partial<ModsSource>;
    const manifests = new Map(mods.map(({ name, manifest }) => [name, manifest]));
    const mounted = vfs.sources.flatMap((source) => {
      const { name, writable, definedPaths } = source;
      const isGroup = source instanceof Vfs;
      const facts = { wins: winsOf(source), hidden: hiddenOf(source), manifest: manifests.get(name) };
      const layer = {
        name,
        kind: kindOf(source),
        depth,
        isGroup,
        writable,
        definedPaths,
        ...facts,
        whyNotShipped: unshipped.get(source),
      };
      return isGroup ? [layer, ...layersIn(source, depth + 1)] : [layer];
    });
    return [...mounted, ...mods.filter(({ enabled }) => !enabled).map((mod) => leftOutMod(mod, depth))];
  };
  // A layer may spell a folder in another way than the listing does.
  const shownAs = (path: string): string => (open.source.stat(path)?.path ?? path).replace(/^\//, '');
  return {
    layers: layersIn(configuration, 0),
    definedPaths: configuration.definedPaths,
    conflicts: conflicts.map(({ path, layers }) => ({ path: shownAs(path), parts: partsOf(layers, ships) })),
  };
}

/** The layer that wins a file, then those that it hides. None if the file was added or moved there. */
export function layersOf(work: Work, path: string): LayerPart[] {
  const providers = work.configuration?.which(`/${path}`) ?? [];
  const origin = work.open.originOf(path);
  const isOwn = providers.some((one) => one.source === origin?.source && one.path === origin.path);
  return isOwn ? partsOf(providers, shippingIn(work)) : [];
}
