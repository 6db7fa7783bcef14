// Opens what the plugin is given, in Node, as the layers that a page will have.
import {
  type FileSource,
  type LoadOptions,
  MemorySource,
  type PackOptions,
  type SourceType,
  StorageSource,
  Vfs,
  VfsError,
  openProject,
  openSource,
} from '../../index.js';
import { FollowedProject, isProjectFile } from './followed-project.js';
import { DEFAULT_SECRET } from './keys.js';

/** A `FilesSource` element, checked. */
export type Declared = Parameters<NonNullable<LoadOptions['forPage']>['adapt']>[0];

/** Files on disk, which are served in development and packed in a build. */
export interface ShippedLayer {
  name: string;
  /** Without what is excluded, unless it is a patch. */
  files: FileSource;
  /** What players get of it, which is `files` unless it is a patch. */
  view: FileSource;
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
export interface GameOptions extends LoadOptions {
  exclude?: string | readonly string[];
  /** Has a project follow edits while it is watched. */
  follow?: boolean;
}

/** Vite's server keeps these from pages too. */
const PRIVATE = ['.env', '.env.*', '.git'];

export const isShipped = (layer: ShippedLayer | PageLayer): layer is ShippedLayer =>
  layer.files !== undefined;

function isOnDisk({ type, options: { path } }: Declared): boolean {
  return type.id !== 'DevServer' && typeof path === 'string' && !/^(https?:|data:|\/\/)/i.test(path);
}

const STAND_IN: SourceType = {
  id: 'Memory',
  label: 'Memory',
  create: ({ writable }, { name }) => new MemorySource({}, { name, writable: writable === true }),
};

function refuseWrites({ at, options }: Declared): void {
  if (!options.writable) return;
  const advice = 'Mark it with Platform="node", and give the page a source of Type="IndexedDB".';
  throw new VfsError(
    'ERR_VFS_CONFIG',
    `${at.file}, line ${at.line}: a page cannot write to a folder. ${advice}`,
  );
}

function shipped(source: FileSource, exclude: string[], declared?: Declared): ShippedLayer {
  const info = source instanceof StorageSource ? source.info : undefined;
  const isPatch = info?.baseId !== undefined;
  const view = new Vfs({ name: source.name });
  view.mount(source, { ...declared?.mount, at: '', exclude, keepOpen: true });
  const named = declared?.secret ?? declared?.filters.find(({ secret }) => secret)?.secret;
  const secret = named ?? (info?.encrypted ? DEFAULT_SECRET : undefined);
  const { name, location } = source;
  const needsSignature = declared?.options.publicKey !== undefined;
  const files = isPatch ? source : view;
  return { name, location, files, view, isPatch, exclude, secret, needsSignature, packing: {}, declared };
}

function alone(source: FileSource, exclude: string[], more?: Partial<ShippedLayer>): Game {
  const vfs = new Vfs();
  vfs.mount(source, { exclude });
  return { vfs, layers: [{ ...shipped(source, exclude), ...more }], isConfiguration: false };
}

/** A project's files, and what it says of their layer. */
type ProjectLayer = { source: FileSource } & Partial<Pick<ShippedLayer, 'packing' | 'location' | 'secret'>>;

async function openProjectLayer(path: string, options: GameOptions): Promise<ProjectLayer> {
  if (options.follow) return { source: await FollowedProject.open(path, options) };
  const { source, encrypt, options: packing } = await openProject(path, options);
  return { source, packing, location: path, ...(encrypt && { secret: DEFAULT_SECRET }) };
}

/** Opens a folder, an archive, a project file, or a configuration as the platform `web` reads it. */
export async function openGame(path: string, options: GameOptions): Promise<Game> {
  const exclude = [PRIVATE, options.exclude ?? []].flat();
  if (isProjectFile(path)) {
    const { source, ...more } = await openProjectLayer(path, options);
    return alone(source, exclude, more);
  }

  const projects = new Map<FileSource, Omit<ProjectLayer, 'source'>>();
  const createProject: SourceType['create'] = async ({ path: file }, { name, resolvePath }) => {
    const { source, ...more } = await openProjectLayer(resolvePath(String(file)), { ...options, name });
    projects.set(source, more);
    return source;
  };
  const elements = new Map<Declared, { written: Declared; source?: FileSource }>();
  const excludedFrom = ({ mount }: Declared): string[] => [exclude, mount.exclude ?? []].flat();
  const adapt = (written: Declared): Declared => {
    if (!isOnDisk(written)) return { ...written, type: STAND_IN, secret: undefined, filters: [] };
    refuseWrites(written);
    // A folder's secret only says what to encrypt it with, so development needs none.
    const secret = ['HardDisk', 'Project'].includes(written.type.id) ? undefined : written.secret;
    const type = written.type.id === 'Project' ? { ...written.type, create: createProject } : written.type;
    return { ...written, type, secret, mount: { ...written.mount, exclude: excludedFrom(written) } };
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
  if (!(source instanceof Vfs)) return alone(source, exclude);

  const layers = [...elements.values()].flatMap(({ written, source: opened }): Game['layers'] => {
    if (!isOnDisk(written)) return [{ declared: written }];
    if (opened) {
      const [layer, project] = [shipped(opened, excludedFrom(written), written), projects.get(opened)];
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
