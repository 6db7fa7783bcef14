// The entry `jade-vfs/libarchive`: 7z, RAR, tar and the rarer methods of ZIP, on the package libarchive-wasm.
import { HEAD_SIZE, type Identity, identify } from '../../formats/signatures.js';
import { type ArchiveFormat, type ArchiveTable, type Plugin, VfsError, type Warning } from '../../index.js';
import { checkOptions } from '../../lib/check-options.js';
import { ArchiveCache } from './archive-cache.js';
import { zipMethods } from './zip-methods.js';

/** For `libarchive(options)`. */
export interface LibarchiveOptions {
  /** The path of a folder that keeps each decoded archive from the disk as a .jpak. It is made if it is missing. */
  cache?: string;
  /** For a page or a bundled game: the URL or path of `libarchive-wasm/dist/libarchive.wasm`. */
  wasmUrl?: string | URL;
  /** Told if the cache cannot be written. Default: `console.warn`. */
  onWarning?: (warning: Warning) => void;
}

const FORMATS: { id: string; label: string; kinds: Identity['kind'][] }[] = [
  { id: '7z', label: '7-Zip', kinds: ['7z'] },
  { id: 'rar', label: 'RAR', kinds: ['rar'] },
  { id: 'tar', label: 'tar, plain or with gzip, xz or bzip2', kinds: ['tar', 'gzip', 'xz', 'bzip2'] },
];

function probeFor(
  kinds: Identity['kind'][],
  wasmUrl: LibarchiveOptions['wasmUrl'],
  cache: ArchiveCache | undefined,
): ArchiveFormat['probe'] {
  return async (archive, context) => {
    const identity = identify(await archive.read(0, HEAD_SIZE, context), archive.size);
    // The built-in formats name a split volume.
    if (!identity || identity.isPartial || !kinds.includes(identity.kind)) return undefined;
    const decode = async (): Promise<ArchiveTable | undefined> =>
      (await import('./decode-archive.js')).decodeArchive(archive, identity.kind, context, wasmUrl);
    return cache && context.file ? cache.open(context, decode) : decode();
  };
}

function configure(options: LibarchiveOptions = {}): Plugin {
  checkOptions(options, 'libarchive');
  const { cache: folder, wasmUrl, onWarning = ({ message }) => console.warn(message) } = options;
  if (folder !== undefined && (typeof folder !== 'string' || folder === ''))
    throw new VfsError('EINVAL', '"cache" is the path of a folder.');
  const cache = folder === undefined ? undefined : new ArchiveCache(folder, onWarning);
  return {
    formats: FORMATS.map(({ id, label, kinds }) => ({ id, label, probe: probeFor(kinds, wasmUrl, cache) })),
    zipMethods: zipMethods(wasmUrl),
  };
}

/** A plugin as it is. Called with options, it gives a plugin that has them. */
const libarchive: Plugin & ((options?: LibarchiveOptions) => Plugin) = Object.assign(configure, configure());
export default libarchive;
