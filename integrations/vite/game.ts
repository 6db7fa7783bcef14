// Opens what the plugin is given, in Node, as the layers that a page will have.
import {
  type FileSource,
  type LoadOptions,
  MemorySource,
  type MountOptions,
  type OpenProjectOptions,
  type PackOptions,
  type SourceType,
  StorageSource,
  Vfs,
  VfsError,
  openSource,
} from '../../index.js';
import { chooseLayers } from '../../packer/shipping/own-state.js';
import { type RuleOptions, ruleFor } from '../../packer/shipping/rule.js';
import { shippedOf } from '../../packer/shipping/shipped-view.js';
import { warningOf } from '../../packer/shipping/withheld.js';
import { FollowedProject } from './followed-project.js';
import { isProject, openProjectAt } from './open-project-at.js';
import { DEFAULT_SECRET } from './build-keys.js';

/** A `FilesSource` element, checked. */
export type Declared = Parameters<NonNullable<LoadOptions['forPage']>['adapt']>[0];

/** Files on disk, which are served in development and packed in a build. */
export interface ShippedLayer {
  name: string;
  /** Without what is excluded, unless it is a patch. */
  files: FileSource;
  /** For the rule of what ships, which `files` has not been through. */
  rule: RuleOptions;
  /** Its folder or file. */
  location: string | undefined;
  /** A patch stays as it is, since a view of it would lose its deletion marks. */
  isPatch: boolean;
  exclude: string[];
  /** The name of the secret to encrypt it with, if its configuration or project asks for that. */
  secret: string | undefined;
  /** Its configuration has it checked against a public key. */
  needsSignature: boolean;
  packing: PackOptions;
  declared?: Declared;
}

/** A source that the page opens itself, such as its saves or an archive at a URL. */
export interface PageLayer {
  declared: Declared;
  files?: undefined;
}

/** The caller closes `vfs`. */
export interface Game {
  /** All the layers. Those of the page are empty here. */
  vfs: Vfs;
  /** Winner first. */
  layers: (ShippedLayer | PageLayer)[];
  isConfiguration: boolean;
}

/** For `openGame`. */
export interface GameOptions
  extends LoadOptions, Pick<PackOptions, 'allow' | 'layers'>, Pick<OpenProjectOptions, 'imports'> {
  exclude?: string | readonly string[];
  /** Has a project follow edits while it is watched. */
  follow?: boolean;
}

export const isShipped = (layer: ShippedLayer | PageLayer): layer is ShippedLayer =>
  layer.files !== undefined;

function isOnDisk({ type, options: { path } }: Declared): boolean {
  return type.id !== 'DevServer' && typeof path === 'string' && !/^(https?:|data:|\/\/)/i.test(path);
}

/** An empty source in the place of one that only a page can open. Mods in a database are the player's, as saves are. */
const standInFor = ({ type, options }: Declared): SourceType => ({
  ...type,
  id: type.id === 'Mods' && options.database !== undefined ? 'IndexedDB' : type.id,
  create: ({ writable }, { name }) => new MemorySource({}, { name, writable: writable === true }),
});

function refuseWrites({ at, options }: Declared): void {
  if (!options.writable) return;
  const advice = 'Mark it with Platform="node", and give the page a source of Type="IndexedDB".';
  throw new VfsError(
    'ERR_VFS_CONFIG',
    `${at.file}, line ${at.line}: a page cannot write to a folder. ${advice}`,
  );
}

/** `secrets` has all of the environment, so only the one that a layer names counts as in use. */
function ruleOf(
  source: FileSource,
  { allow = [], limits, secret, secrets }: GameOptions,
  named?: string,
): RuleOptions {
  const own = source instanceof FollowedProject ? source.allow : undefined;
  return { allow: [allow, own ?? []].flat(), limits, secret, inputSecret: named && secrets?.[named] };
}

/** Gives tests and the declaration of paths the files that a page has. What serves or packs them does the warning. */
const shippedFilesOnly = (options: GameOptions): MountOptions => ({
  sift: (holder) => shippedOf(holder, ruleOf(holder, options)).sift!(holder),
});

function shipped(
  source: FileSource,
  options: GameOptions,
  exclude: string[],
  declared?: Declared,
): ShippedLayer {
  const info = source instanceof StorageSource ? source.info : undefined;
  const isPatch = info?.baseId !== undefined;
  const view = new Vfs({ name: source.name });
  view.mount(source, { ...declared?.mount, at: '', exclude, keepOpen: true });
  const named = declared?.secret ?? declared?.filters.find(({ secret }) => secret)?.secret;
  const secret = named ?? (info?.encrypted ? DEFAULT_SECRET : undefined);
  const { name, location } = source;
  const needsSignature = declared?.options.publicKey !== undefined;
  const files = isPatch ? source : view;
  // The layer has been chosen already, so it ships even if it is one of mods.
  const layers = declared && options.layers !== undefined && !isPatch ? name : undefined;
  const rule = { ...ruleOf(source, options, named), layers };
  return { name, location, files, rule, isPatch, exclude, secret, needsSignature, packing: {}, declared };
}

function alone(source: FileSource, options: GameOptions, more?: Partial<ShippedLayer>): Game {
  const exclude = [options.exclude ?? []].flat();
  for (const layer of ruleFor(source, options).withheld) options.onWarning?.(warningOf(layer));
  const vfs = new Vfs();
  vfs.mount(source, { exclude, ...shippedFilesOnly(options) });
  return { vfs, layers: [{ ...shipped(source, options, exclude), ...more }], isConfiguration: false };
}

/** A project's files, and what it says of their layer. */
type ProjectLayer = { source: FileSource } & Partial<Pick<ShippedLayer, 'packing' | 'location' | 'secret'>>;

async function openProjectLayer(path: string, options: GameOptions): Promise<ProjectLayer> {
  if (options.follow) return { source: await FollowedProject.open(path, options) };
  const { source, encrypt, options: packing } = await openProjectAt(path, options);
  return { source, packing, location: path, ...(encrypt && { secret: DEFAULT_SECRET }) };
}

/** A `FilesSource` element, and its source unless that is optional and absent. */
type Element = { written: Declared; source?: FileSource };

/** Takes the sources that do not ship out of the `Vfs`, and gives the other elements. If it fails, it closes the `Vfs`. */
async function dropWhatStays(vfs: Vfs, elements: Element[], options: GameOptions): Promise<Element[]> {
  try {
    const { ships, withheld } = chooseLayers(vfs, options.layers);
    // A browser's storage holds nothing of this machine, and the page needs it for the player's saves.
    const stays = ({ written, source }: Element): boolean =>
      !!source && !ships(source) && (isOnDisk(written) || !source.writable);
    const [dropped, kept] = [elements.filter(stays), elements.filter((element) => !stays(element))];
    // A game that lost its saves' folder with only a warning would fail in the player's hands.
    for (const { written } of options.layers === undefined ? elements : kept)
      if (isOnDisk(written)) refuseWrites(written);
    for (const layer of withheld) options.onWarning?.(warningOf(layer));
    for (const { source } of dropped) await vfs.unmount(source!.name).close();
    return kept;
  } catch (error) {
    await vfs.close();
    throw error;
  }
}

/** Opens a folder, an archive, a project file, or a configuration as the platform `web` reads it. */
export async function openGame(path: string, options: GameOptions): Promise<Game> {
  if (isProject(path, options)) {
    const { source, ...more } = await openProjectLayer(path, options);
    return alone(source, options, more);
  }

  const projects = new Map<FileSource, Omit<ProjectLayer, 'source'>>();
  const createProject =
    (exclude: string[]): SourceType['create'] =>
    async ({ path: file }, { name, resolvePath }) => {
      const { source, ...more } = await openProjectLayer(resolvePath(String(file)), {
        ...options,
        name,
        exclude,
      });
      projects.set(source, more);
      return source;
    };
  const elements = new Map<Declared, Element>();
  const excludedFrom = ({ mount }: Declared): string[] => [options.exclude ?? [], mount.exclude ?? []].flat();
  const adapt = (written: Declared): Declared => {
    if (!isOnDisk(written)) return { ...written, type: standInFor(written), secret: undefined, filters: [] };
    // A folder's secret only says what to encrypt it with, so development needs none.
    const secret = ['HardDisk', 'Project'].includes(written.type.id) ? undefined : written.secret;
    const type =
      written.type.id === 'Project'
        ? { ...written.type, create: createProject(excludedFrom(written)) }
        : written.type;
    return {
      ...written,
      type,
      secret,
      mount: { ...written.mount, exclude: excludedFrom(written), ...shippedFilesOnly(options) },
    };
  };
  const source = await openSource(path, {
    ...options,
    forPage: {
      adapt(written) {
        const declared = adapt(written);
        elements.set(declared, { written });
        return declared;
      },
      onOpen: (declared, opened) => void (elements.get(declared)!.source = opened),
    },
  });
  if (!(source instanceof Vfs)) return alone(source, options);

  const kept = await dropWhatStays(source, [...elements.values()], options);
  const layers = kept.flatMap(({ written, source: opened }): Game['layers'] => {
    if (!isOnDisk(written)) return [{ declared: written }];
    if (opened) {
      const [layer, project] = [
        shipped(opened, options, excludedFrom(written), written),
        projects.get(opened),
      ];
      return [{ ...layer, ...project, secret: layer.secret ?? project?.secret }];
    }
    const { at, options: attributes } = written;
    options.onWarning?.({
      message: `${at.file}, line ${at.line}: the optional "${attributes.path}" is not on disk, so the game will not have it.`,
    });
    return [];
  });
  return { vfs: source, layers, isConfiguration: true };
}
