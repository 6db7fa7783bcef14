import type { IniSection } from '../loaders/ini.js';
import type { Mesh } from '../loaders/mesh.js';
import type { AudioEnding, BrowserType, ImageEnding } from '../loaders/media.js';
import type { TextEnding } from '../loaders/text.js';

/** Data whose shape only its file knows, as from `JSON.parse`. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Untyped = any;

/**
 * The type of value for each ending, in lower case. Add your own loaders' endings by declaration merging.
 * @sealed
 */
export interface AssetTypes
  extends
    Record<TextEnding, string>,
    Record<ImageEnding, BrowserType<'ImageBitmap'>>,
    Record<AudioEnding, BrowserType<'AudioBuffer'>> {
  '.json': Untyped;
  '.ini': IniSection;
  '.mesh.lua': Mesh;
  '.voxels': Mesh;
}

/** Drops one dotted part after another from the front, so the longest ending is met first. */
type ByEnding<Path extends string> = Path extends `${string}.${infer Rest}`
  ? `.${Rest}` extends keyof AssetTypes
    ? AssetTypes[`.${Rest}`]
    : ByEnding<Rest>
  : unknown;

/** The type that the caller named, or else the one that the path's ending has. */
export type AssetValue<Named, Path extends string> = [Named] extends [never]
  ? ByEnding<Lowercase<Path>>
  : Named;
