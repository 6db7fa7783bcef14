// Images and sounds, decoded by the browser.
import { VfsError } from '../../index.js';
import { quoted } from '../asset-error.js';
import type { Loader } from '../assets/loader.js';

const IMAGE_ENDINGS = ['.png', '.jpg', '.jpeg', '.webp', '.gif', '.avif', '.bmp'] as const;
const AUDIO_ENDINGS = ['.wav', '.ogg', '.opus', '.mp3', '.m4a', '.flac'] as const;
/** What most devices play at. A context with another rate converts as it plays. */
const SAMPLE_RATE = 48_000;

/** The endings that load as an `ImageBitmap`. */
export type ImageEnding = (typeof IMAGE_ENDINGS)[number];
/** The endings that load as an `AudioBuffer`. */
export type AudioEnding = (typeof AUDIO_ENDINGS)[number];

/** One of the browser's classes, written so that a project without the DOM's types compiles too. */
export type BrowserType<Name extends string> =
  typeof globalThis extends Record<Name, { prototype: infer Instance }> ? Instance : unknown;

function needBrowser(feature: string, path: string): void {
  if (feature in globalThis) return;
  const message = `Cannot load ${quoted(path)}: there is no ${feature} here. Give a loader for its ending in the "loaders" option.`;
  throw new VfsError('ERR_VFS_UNSUPPORTED', message, { path });
}

/** Loads an image with its top row first and its alpha not premultiplied, as it was drawn. */
export const imageLoader: Loader<BrowserType<'ImageBitmap'>> = {
  endings: IMAGE_ENDINGS,
  async load(file) {
    needBrowser('createImageBitmap', file.path);
    return createImageBitmap(new Blob([await file.bytes()]), { premultiplyAlpha: 'none' });
  },
  dispose: (image) => image.close(),
};

/** Loads a sound. An offline context decodes it, so no click or key press is needed first. */
export const audioLoader: Loader<BrowserType<'AudioBuffer'>> = {
  endings: AUDIO_ENDINGS,
  async load(file) {
    needBrowser('OfflineAudioContext', file.path);
    const { buffer } = await file.bytes();
    return new OfflineAudioContext(1, 1, SAMPLE_RATE).decodeAudioData(buffer);
  },
};
