const MOST_PIXELS = 8192 * 8192;

export const damaged = (what: string): Error => new Error(`It is damaged: ${what}.`);

/** Refuses a size before any memory is taken for it. */
export function checkSize(width: number, height: number): void {
  if (width < 1 || height < 1) throw damaged('it has no width or no height');
  if (width * height > MOST_PIXELS) throw new Error(`It is too large: ${width} × ${height} pixels.`);
}

export const imageOf = (rgba: ArrayLike<number>, width: number, height: number): ImageData =>
  new ImageData(new Uint8ClampedArray(rgba), width, height);
