import type { Frame } from './atlas-sheets.js';

/** A sprite as an image of its own, for what counts from its corner: a sheet, a font, a grid or a pattern. */
export function cutOut(
  page: CanvasImageSource,
  { frame, spriteSourceSize, sourceSize }: Frame,
): HTMLCanvasElement {
  // A worker has no document.
  const canvas = globalThis.document?.createElement('canvas') ?? new OffscreenCanvas(0, 0);
  Object.assign(canvas, { width: sourceSize.w, height: sourceSize.h });
  const { x, y, w, h } = frame;
  canvas.getContext('2d')!.drawImage(page, x, y, w, h, spriteSourceSize.x, spriteSourceSize.y, w, h);
  return canvas;
}
