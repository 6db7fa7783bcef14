// The ESLint rule that keeps imports pointing one way. docs/architecture.md gives the reasons.
import { dirname, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));

/** A folder of the library may import itself and the ranks before its own. Folders of one rank are strangers. */
const RANKS = [
  ['lib'],
  ['filters'],
  ['formats', 'io'],
  ['sources'],
  ['updates'],
  ['configuration', 'serving'],
  ['packer'],
  ['api'],
  ['index'],
  ['saves'],
];
const rankOf = (part) => RANKS.findIndex((parts) => parts.includes(part));

/** Plumbing that any part may import. */
const FOR_ALL = ['lib/tasks/', 'lib/check-options.js'];

/** Inside `updates`, what all share comes first, and then these folders. A paused `pull` keeps its bytes as the cache does. */
const UPDATES = ['updates/cache/', 'updates/install/', 'updates/publish/'];
const stepOf = (path) => UPDATES.findIndex((folder) => path.startsWith(folder));

/** What the engines' entries share, and the two modules of plain functions that say what a URL and a name mean. */
const FOR_ENGINES = ['integrations/attachment/', 'serving/media-types.js', 'serving/url-paths.js'];

/** What a part outside the library may import, besides itself and the entries. */
const ALSO_ALLOWED = {
  cli: [
    'packager-ui/',
    'packer/input/browser-storage.js',
    'serving/local/',
    'packer/asset-paths.js',
    'packer/shipping/',
    'lib/json/json-size.js',
    'sources/mods/provided.js',
  ],
  engine: ['lib/services/supervise-reads.js', 'lib/json/', 'lib/limits.js'],
  'integrations/art': ['lib/paths/atlas-names.js'],
  'integrations/attachment': [...FOR_ENGINES, 'lib/paths/atlas-names.js', 'lib/services/layer-depth.js'],
  // No public call tells where a loose file lies, which `materialize` needs.
  'integrations/fs': ['lib/services/stored-entry.js'],
  'integrations/libarchive': [
    'lib/limits.js',
    'lib/bytes/bytes.js',
    'io/read-location.js',
    'formats/signatures.js',
    'formats/rar-check.js',
    'formats/cache-names.js',
    'formats/table/archive-links.js',
  ],
  'integrations/phaser': FOR_ENGINES,
  'integrations/pixi': FOR_ENGINES,
  'integrations/three': FOR_ENGINES,
  'integrations/vite': [
    'serving/local/',
    'serving/worker/',
    'io/http/',
    // A built page loads these ahead of their use.
    'formats/jpak/hashes-and-deltas.js',
    'lib/platform/web/pako-inflate.js',
    'lib/services/reading-code.js',
    'sources/patches/fit.js',
    'updates/cache/check-for-update.js',
    'packer/asset-paths.js',
    'formats/jpak/signing/keys.js',
    'packer/shipping/',
    'lib/services/stored-entry.js',
    'io/disk/watching/watch-path.js',
  ],
  'packager-ui': [
    'integrations/art/',
    'lib/streams/virtual-stream.js',
    'packer/shipping/',
    'serving/local/',
    'engine/live/messages.js',
    'io/disk/watching/watch-path.js',
    // Publish takes its rules and its figures from where `pack` and `pull` do.
    'io/disk/file-system.js',
    'packer/releases/replacing.js',
    'updates/archive-output.js',
    'updates/head-facts.js',
    'updates/update-cost.js',
  ],
  testing: ['lib/services/conformance.js'],
};

const isEntry = (path) => /^(integrations\/[^/]+\/|(engine|jpath|saves|testing)\/)?index\.[jt]s$/.test(path);

/** The top folder, but each integration is a part of its own. */
const partOf = (path) => /^(integrations\/[^/]+(?=\/)|[^/.]+)/.exec(path)?.[0];

/** Why the file may not import the specifier, if it may not. `file` is relative to the root, with slashes. */
export function importFault(file, specifier) {
  const part = partOf(file);
  const rank = rankOf(part);
  if (specifier.startsWith('#')) return rank < 0 ? 'Use the public API in index.ts.' : undefined;
  if (/^jade-vfs($|\/)/.test(specifier))
    return rank < 0 ? undefined : 'The entries import the library, not the reverse.';
  if (!specifier.startsWith('.')) return undefined;

  const target = relative(root, resolve(root, dirname(file), specifier)).replaceAll(sep, '/');
  if (ALSO_ALLOWED[part]?.some((folder) => target.startsWith(folder))) return undefined;
  if (target.startsWith('serving/local/') && !file.startsWith('serving/local/')) {
    return 'Only cli, packager-ui and the Vite plugin use serving/local, which needs Node.';
  }
  const other = partOf(target);
  if (part === 'updates' && stepOf(target) > stepOf(file))
    return `Inside updates, imports point towards its top: ${UPDATES[stepOf(target)]} comes later.`;
  if (other === part) return undefined;
  if (target.startsWith('lib/layers/'))
    return 'lib/layers is private to lib. Use a capability or lib/services.';
  if (rank < 0) {
    const isOpen = isEntry(target) || FOR_ALL.some((start) => target.startsWith(start));
    return isOpen ? undefined : 'Use the public API in index.ts.';
  }
  const otherRank = rankOf(other);
  return otherRank >= 0 && otherRank < rank
    ? undefined
    : `Imports point towards lib: ${part} may not use ${other}.`;
}

export const importDirection = {
  meta: { type: 'problem', schema: [] },
  create(context) {
    const file = relative(root, context.filename).replaceAll(sep, '/');
    const check = ({ source }) => {
      const message = typeof source?.value === 'string' && importFault(file, source.value);
      if (message) context.report({ node: source, message });
    };
    return {
      'ImportDeclaration, ImportExpression, TSImportType, ExportNamedDeclaration, ExportAllDeclaration':
        check,
    };
  },
};
