// Every option of every call. An option that is missing here is a type error where its call runs `checkOptions`.

// prettier-ignore
export const PUBLIC_OPTIONS = [
  // Opening
  'cache', 'checkBase', 'concurrency', 'except', 'fetch', 'headers', 'keyOf', 'limits', 'maxBytes', 'name',
  'nameEncoding', 'onError', 'onProgress', 'onWarning', 'plugins', 'publicKey', 'retries', 'secret', 'secrets', 'signal',
  'timeout', 'variables',
  // Sources, mounts and mods
  'above', 'at', 'exclude', 'from', 'fs', 'game', 'include', 'inMemory', 'items', 'keepOpen', 'loadOrder', 'manifest',
  'provides', 'readManifest', 'snapshot', 'strict', 'top', 'unwrap', 'writable',
  // Reading and writing
  'access', 'arraysBy', 'dir', 'encoding', 'end', 'flag', 'hash', 'ignoreExtension', 'partial', 'pattern', 'recurse', 'recursive',
  'start',
  // Saves
  'backups', 'ifRefused', 'link',
  // Packing and installing
  'allow', 'allowOlder', 'compact', 'delta', 'deltaFrom', 'dryRun', 'file', 'filters', 'force', 'format', 'id', 'imports', 'inputSecret', 'keep',
  'layers', 'lenient', 'level', 'openInput', 'order', 'partSize', 'paths', 'previous', 'release', 'rules', 'signingKey', 'threads',
  'update',
  // Serving, and the smaller entries
  'allowPrecompiled', 'base', 'fengari', 'globals', 'hotReload', 'imports', 'instructionLimit', 'loaders', 'prefix',
  'specialDirectory', 'types', 'wasmUrl', 'worker', 'writeIn',
] as const;

/** What the package passes to its own calls. */
// prettier-ignore
export const INTERNAL_OPTIONS = [
  'anonymous', 'cacheFolder', 'confirm', 'contents', 'defaultName', 'feed', 'follow', 'forPage', 'headersOrigin',
  'isInBatch', 'onBytes', 'onPath', 'optional', 'readsToEnd', 'refusesAnyKey', 'sift', 'unnumbered', 'verbatim',
] as const;

export type OptionName = (typeof PUBLIC_OPTIONS | typeof INTERNAL_OPTIONS)[number];
