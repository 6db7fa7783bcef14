export const KINDS = ['other', 'image', 'audio', 'video', 'model', 'text'] as const;
export type Kind = (typeof KINDS)[number];

export const KIND_LABELS: Record<Kind, string> = {
  image: 'Images',
  audio: 'Audio',
  video: 'Video',
  model: 'Models and maps',
  text: 'Text and code',
  other: 'Other',
};

const EXTENSIONS: Partial<Record<Kind, string>> = {
  image: 'png jpg jpeg gif webp avif bmp svg ico tga dds ktx ktx2 psd xcf tif tiff exr hdr pcx',
  audio: 'ogg oga opus wav mp3 flac m4a aac mid midi xm mod it',
  video: 'mp4 webm ogv mov mkv avi bik roq',
  model: 'gltf glb obj fbx dae blend md2 md3 mdl b3d bsp map tmx qb vox voxels',
  text: 'txt md json xml ini cfg conf toml yaml yml csv tsv lua js mjs ts py glsl vert frag hlsl wgsl shader html css po',
};

const BY_EXTENSION = new Map(
  KINDS.flatMap((kind) => EXTENSIONS[kind]?.split(' ').map((extension) => [extension, kind] as const) ?? []),
);

/** What a file probably is, by its extension. */
export const kindOf = (path: string): Kind =>
  /\.mesh\.lua$/i.test(path)
    ? 'model'
    : (BY_EXTENSION.get(path.slice(path.lastIndexOf('.') + 1).toLowerCase()) ?? 'other');
