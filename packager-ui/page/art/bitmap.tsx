import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

/** Shows a decoded picture as an `img` would. */
export function Bitmap({
  bitmap,
  label,
  isSprite,
}: {
  bitmap: ImageBitmap;
  label?: string;
  isSprite: boolean;
}): VNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    Object.assign(canvas.current!, { width: bitmap.width, height: bitmap.height });
    canvas.current!.getContext('2d')!.drawImage(bitmap, 0, 0);
  }, [bitmap]);
  return (
    <canvas
      ref={canvas}
      class={isSprite ? 'sprite' : ''}
      role={label ? 'img' : undefined}
      aria-label={label}
    />
  );
}
