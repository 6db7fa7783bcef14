import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { fileUrl } from '../api.js';
import { Icon } from '../controls/icon.js';
import type { Item } from '../tree.js';
import type { Art } from './art.js';
import { Bitmap } from './bitmap.js';
import { decode, formatOf } from './decode-in-worker.js';

/** Twice what is shown, for sharp screens. */
const FIT = 192;
const LARGEST_SPRITE = 48;
/** At most 90 MB of pixels. */
const MOST_KEPT = 600;

/** The one that was shown longest ago comes first. A file that changes is another item. */
const kept = new Map<Item, Art>();

function keep(item: Item, art: Art): Art {
  kept.delete(item);
  kept.set(item, art);
  if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value!);
  return art;
}

function Picture({ item }: { item: Item }): VNode {
  const [art, setArt] = useState(kept.get(item));
  useEffect(() => {
    const controller = new AbortController();
    if (art) keep(item, art);
    else if (formatOf(item))
      void decode(item, controller.signal, FIT).then((made) => setArt(keep(item, made)));
    return () => controller.abort();
  }, []);

  if (art?.type === 'picture') {
    const { bitmap } = art;
    return <Bitmap bitmap={bitmap} isSprite={Math.max(bitmap.width, bitmap.height) <= LARGEST_SPRITE} />;
  }
  if (art?.type === 'failure') return <Icon name="warning" />;
  if (!/\.svg$/i.test(item.name) || item.children)
    return <Icon name={item.children ? 'folder' : art?.type === 'sound' ? 'audio' : item.kind} />;
  const onError = (): void => setArt({ type: 'failure', message: 'It is damaged.' });
  return <img src={fileUrl(item.path, item.version)} alt="" draggable={false} onError={onError} />;
}

/** A file's picture, or else its icon. One that is scrolled past before its turn is never read. */
export function Thumbnail({ item }: { item: Item }): VNode {
  return (
    <span class="thumbnail-picture">
      <Picture item={item} />
    </span>
  );
}
