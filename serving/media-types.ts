/** Each type with its extensions. */
const TYPES = {
  'text/html; charset=utf-8': 'html htm',
  'text/css; charset=utf-8': 'css',
  'text/javascript; charset=utf-8': 'js mjs cjs',
  'text/plain; charset=utf-8': 'txt md ini cfg lua glsl vert frag wgsl obj mtl fnt atlas',
  'text/csv; charset=utf-8': 'csv',
  'text/vtt; charset=utf-8': 'vtt',
  'application/json': 'json map tmj tsj',
  'application/manifest+json': 'webmanifest',
  'application/xml': 'xml tmx',
  'application/wasm': 'wasm',
  'application/pdf': 'pdf',
  'application/zip': 'zip',
  'image/png': 'png',
  'image/apng': 'apng',
  'image/jpeg': 'jpg jpeg',
  'image/gif': 'gif',
  'image/webp': 'webp',
  'image/avif': 'avif',
  'image/bmp': 'bmp',
  'image/svg+xml': 'svg',
  'image/x-icon': 'ico',
  'image/ktx': 'ktx',
  'image/ktx2': 'ktx2',
  'audio/mpeg': 'mp3',
  'audio/ogg': 'ogg oga opus',
  'audio/wav': 'wav',
  'audio/flac': 'flac',
  'audio/aac': 'aac',
  'audio/mp4': 'm4a',
  'audio/webm': 'weba',
  'audio/midi': 'mid midi',
  'video/mp4': 'mp4 m4v',
  'video/webm': 'webm',
  'video/ogg': 'ogv',
  'model/gltf+json': 'gltf',
  'model/gltf-binary': 'glb',
  'font/ttf': 'ttf',
  'font/otf': 'otf',
  'font/woff': 'woff',
  'font/woff2': 'woff2',
};

const BY_EXTENSION = /* @__PURE__ */ new Map(
  Object.entries(TYPES).flatMap(([type, extensions]) => extensions.split(' ').map((one) => [one, type])),
);

/** The MIME type for a path. `own` maps lower-case extensions, without the dot, to types that come first. */
export function mediaTypeOf(path: string, own: Record<string, string> = {}): string {
  const extension = /\.([^./\\]+)$/.exec(path)?.[1].toLowerCase() ?? '';
  if (Object.hasOwn(own, extension)) return own[extension];
  return BY_EXTENSION.get(extension) ?? 'application/octet-stream';
}
