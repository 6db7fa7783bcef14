export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Divides a box among positive weights, given largest first, into boxes that are as near to square as may be. */
export function squarify(weights: readonly number[], box: Box): Box[] {
  let { x, y, width, height } = box;
  const scale = (width * height) / weights.reduce((sum, weight) => sum + weight, 0);
  const areas = weights.map((weight) => weight * scale);
  const boxes: Box[] = [];
  while (boxes.length < areas.length) {
    // Each turn lays one strip along the shorter side, and lets it grow while its worst box gets better.
    const start = boxes.length;
    const side = Math.min(width, height);
    const worstShape = (sum: number, last: number): number =>
      Math.max((side ** 2 * areas[start]) / sum ** 2, sum ** 2 / (side ** 2 * areas[last]));
    let end = start + 1;
    let sum = areas[start];
    while (end < areas.length && worstShape(sum + areas[end], end) <= worstShape(sum, end - 1))
      sum += areas[end++];

    const thickness = sum / side;
    const isUpright = width >= height;
    let along = 0;
    for (const area of areas.slice(start, end)) {
      const length = area / thickness;
      boxes.push(
        isUpright
          ? { x, y: y + along, width: thickness, height: length }
          : { x: x + along, y, width: length, height: thickness },
      );
      along += length;
    }
    if (isUpright) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return boxes;
}
