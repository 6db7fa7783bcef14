import type { FileSource } from '../file-source.js';
import { coreOf } from '../layers/core-of.js';
import { Request } from '../layers/request.js';

/** How many layers lie above the one that has or deletes a path. `Infinity` if none does. */
export function depthOf(source: FileSource, path: string): number {
  const { stack, path: clean } = new Request(coreOf(source), path);
  const place = stack.answerFor(clean);
  return place ? stack.layers.indexOf(place.layer) : Infinity;
}
