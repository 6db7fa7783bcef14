import { type ImportRule, type LoadOptions, type PackOptions, VfsError } from '../../index.js';
import { checkFields } from '../../lib/check-options.js';

type Packing = Pick<
  PackOptions,
  'exclude' | 'allow' | 'layers' | 'filters' | 'rules' | 'order' | 'partSize' | 'release'
>;

/** For the plugin. What says how to pack is as for `pack`, and wins over a project file. */
export interface JadeVfsOptions
  extends Packing, Pick<LoadOptions, 'plugins' | 'secrets' | 'variables' | 'limits'> {
  /** Rules for importers, as a project has them. `atlas` and `webp` need no plugin. */
  imports?: readonly (string | ImportRule)[];
  /** Encrypts with the environment's `JADE_VFS_SECRET`, which the page then holds too. */
  encrypt?: boolean;
  /** Signs with the environment's `JADE_VFS_SIGNING_KEY`. The page holds only the public key, and refuses other bytes. */
  sign?: boolean;
  /** The published site, as a URL or a folder from Vite's root. The build keeps its parts, so that little is new. */
  previous?: string | URL;
  /** Where the declaration of asset paths goes, from Vite's root. Default: `jade-vfs-env.d.ts`, in `src` if there is one. */
  types?: string | false;
  /** Serves and emits `jade-vfs-worker.js` beside the page, for `serveThroughWorker`. */
  serviceWorker?: boolean;
  /** The address from the Storage Packager's Live view, for development. Default: the environment's `JADE_VFS_PACKAGER`. */
  packager?: string;
}

const PACKING = ['filters', 'rules', 'order', 'partSize', 'release'] as const;
const FIELDS: Record<keyof JadeVfsOptions, true> = {
  allow: true,
  encrypt: true,
  exclude: true,
  filters: true,
  imports: true,
  layers: true,
  limits: true,
  order: true,
  packager: true,
  partSize: true,
  plugins: true,
  previous: true,
  release: true,
  rules: true,
  secrets: true,
  serviceWorker: true,
  sign: true,
  types: true,
  variables: true,
};

/** The options that go to `pack` as they are. */
export function packingOf(options: JadeVfsOptions): PackOptions {
  return Object.fromEntries(
    PACKING.filter((name) => options[name] !== undefined).map((name) => [name, options[name]]),
  );
}

/** A `vite.config.js` is not type-checked, and a misspelt `encrypt` would ship the game in the clear. */
export function checkArguments(from: unknown, options: unknown): void {
  if (typeof from !== 'string' || from === '' || typeof options !== 'object' || options === null) {
    const example = `jadeVfs('assets', { encrypt: true })`;
    throw new VfsError('EINVAL', `Name a folder, a project file or a configuration XML, as in ${example}.`);
  }
  checkFields<JadeVfsOptions>(options, 'jade-vfs/vite', FIELDS);
  const { previous = '' } = options as JadeVfsOptions;
  if (typeof previous !== 'string' && !(previous instanceof URL))
    throw new VfsError('EINVAL', '"previous" must be the URL or the folder of the published site.');
}
