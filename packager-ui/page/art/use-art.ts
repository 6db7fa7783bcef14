import { useEffect, useState } from 'preact/hooks';
import { state } from '../store.js';
import type { Item } from '../tree.js';
import type { Answer, Art } from './art.js';
import { decode, formatOf, jobFor } from './decode-in-worker.js';

/** At most 90 MB of thumbnails. */
const MOST_KEPT = 600;

interface Made {
  art: Answer;
  stamp: string;
}

/** The one that was shown longest ago comes first. A file that changes is another item. */
const thumbnails = new Map<Item, Made>();

function keep(item: Item, made: Made): void {
  thumbnails.delete(item);
  thumbnails.set(item, made);
  if (thumbnails.size > MOST_KEPT) thumbnails.delete(thumbnails.keys().next().value!);
}

/** Differs once another file that the art is made with, such as a palette, has come, changed or gone. */
function stampOf(item: Item, { needs = [] }: Answer): string {
  const { byPath, version } = state.tree;
  const palette = formatOf(item) === 'lump' && jobFor(item, undefined).palette;
  return String([palette, ...needs.map((path) => byPath.get(path)?.version ?? `none in ${version}`)]);
}

/** What a worker makes of a file. With `fit` it is a thumbnail, which is kept for a while. */
export function useArt(item: Item, fit?: number): Art | undefined {
  const [made, setMade] = useState(fit ? thumbnails.get(item) : undefined);
  const isCurrent = made !== undefined && made.stamp === stampOf(item, made.art);
  useEffect(() => {
    const controller = new AbortController();
    if (isCurrent && fit) keep(item, made);
    if (!isCurrent && formatOf(item)) {
      void decode(item, controller.signal, fit).then((art) => {
        if (!controller.signal.aborted) setMade({ art, stamp: stampOf(item, art) });
      });
    }
    return () => controller.abort();
  }, [isCurrent, made, state.tree]);
  return made?.art;
}
