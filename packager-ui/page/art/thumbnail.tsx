import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { fileUrl } from '../api.js';
import { Icon } from '../controls/icon.js';
import type { Item } from '../tree.js';
import { Bitmap } from './bitmap.js';
import { useArt } from './use-art.js';

/** Twice what is shown, for sharp screens. */
const FIT = 192;
const LARGEST_SPRITE = 48;

function Picture({ item }: { item: Item }): VNode {
  const art = useArt(item, FIT);
  const [isDamaged, setDamaged] = useState(false);
  if (art?.type === 'picture') {
    const { bitmap } = art;
    return <Bitmap bitmap={bitmap} isSprite={Math.max(bitmap.width, bitmap.height) <= LARGEST_SPRITE} />;
  }
  if (art?.type === 'failure' || isDamaged) return <Icon name="warning" />;
  if (!/\.svg$/i.test(item.name) || item.children)
    return <Icon name={item.children ? 'folder' : art?.type === 'sound' ? 'audio' : item.kind} />;
  return (
    <img src={fileUrl(item.path, item.version)} alt="" draggable={false} onError={() => setDamaged(true)} />
  );
}

/** A file's picture, or else its icon. One that is scrolled past before its turn is never read. */
export function Thumbnail({ item }: { item: Item }): VNode {
  return (
    <span class="thumbnail-picture">
      <Picture item={item} />
    </span>
  );
}
