import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Mesh } from '../../../engine/index.js';
import { count } from '../wording.js';
import { FIRST_ANGLES, drawMesh } from './draw-mesh.js';

const SIZE = 512;
const RADIANS_PER_PIXEL = 0.01;
const KEYS: Record<string, [number, number]> = {
  ArrowLeft: [-20, 0],
  ArrowRight: [20, 0],
  ArrowUp: [0, -20],
  ArrowDown: [0, 20],
};

/** Dragging and the arrow keys turn it. */
export function MeshPreview({ mesh, name }: { mesh: Mesh; name: string }): VNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [angles, setAngles] = useState(FIRST_ANGLES);
  useEffect(
    () => canvas.current!.getContext('2d')!.putImageData(drawMesh(mesh, angles, SIZE), 0, 0),
    [mesh, angles],
  );
  const move = (across: number, down: number): void =>
    setAngles(({ turn, tilt }) => ({
      turn: turn + across * RADIANS_PER_PIXEL,
      tilt: tilt + down * RADIANS_PER_PIXEL,
    }));
  return (
    <figure class="preview preview-image preview-mesh">
      <canvas
        ref={canvas}
        width={SIZE}
        height={SIZE}
        role="img"
        aria-label={name}
        title="Drag to turn it"
        tabIndex={0}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={(event) => event.buttons && move(event.movementX, event.movementY)}
        onKeyDown={({ key }) => KEYS[key] && move(...KEYS[key])}
      />
      <figcaption>{count(mesh.indices.length / 3, 'triangle')}</figcaption>
    </figure>
  );
}
