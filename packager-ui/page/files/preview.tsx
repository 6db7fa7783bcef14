import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { fileUrl } from '../api.js';
import { Bitmap } from '../art/bitmap.js';
import { formatOf } from '../art/decode-in-worker.js';
import { FontPreview } from '../art/font-preview.js';
import { MeshPreview } from '../art/mesh-preview.js';
import { useArt } from '../art/use-art.js';
import { EmptyState } from '../controls/empty-state.js';
import { Icon } from '../controls/icon.js';
import { Notes } from '../controls/notes.js';
import type { Item } from '../tree.js';
import { BytesPreview } from './bytes-preview.js';

/** An image up to this size is enlarged with sharp pixels. */
const LARGEST_SPRITE = 128;

interface Showing {
  url: string;
  name: string;
  onError(): void;
}

function ImagePreview({ url, name, onError }: Showing): VNode {
  const [size, setSize] = useState<[number, number]>();
  return (
    <figure class="preview preview-image">
      <img
        src={url}
        alt={name}
        draggable={false}
        class={size && Math.max(...size) <= LARGEST_SPRITE ? 'sprite' : ''}
        onError={onError}
        onLoad={({ currentTarget }) => setSize([currentTarget.naturalWidth, currentTarget.naturalHeight])}
      />
      {size && <figcaption>{size.join(' × ')}</figcaption>}
    </figure>
  );
}

function MediaPreview({ url, name, onError, kind }: Showing & { kind: 'audio' | 'video' }): VNode {
  const Player = kind as 'audio';
  return (
    <div class="preview preview-media">
      {kind === 'audio' && <Icon name="audio" />}
      <Player src={url} controls preload="metadata" aria-label={name} onError={onError} />
    </div>
  );
}

function WavePreview({ wave, ...showing }: Omit<Showing, 'url'> & { wave: Blob }): VNode {
  const url = useMemo(() => URL.createObjectURL(wave), []);
  useEffect(() => () => URL.revokeObjectURL(url), []);
  return <MediaPreview {...showing} url={url} kind="audio" />;
}

/** A file's bytes, under the reason why there is nothing better. Bytes that cannot be read give their own reason. */
function Unshown({ file, why }: { file: Item; why?: string }): VNode {
  const [isReadable, setReadable] = useState(true);
  return (
    <>
      <Notes messages={why && isReadable ? [why] : []} />
      <BytesPreview
        url={fileUrl(file.path, file.version)}
        size={file.size}
        onUnreadable={() => setReadable(false)}
      />
    </>
  );
}

function DecodedPreview({ file, onError }: { file: Item; onError(): void }): VNode {
  const art = useArt(file);
  if (!art) return <div class="preview" />;
  if (art.type === 'unknown') return <Unshown file={file} />;
  if (art.type === 'failure')
    return <Unshown file={file} why={`This file cannot be shown. ${art.message}`} />;
  if (art.type === 'mesh') return <MeshPreview mesh={art.mesh} name={file.name} />;
  if (art.type === 'sound') return <WavePreview wave={art.wave} name={file.name} onError={onError} />;
  const { bitmap, note } = art;
  return (
    <>
      <figure class="preview preview-image">
        <Bitmap
          bitmap={bitmap}
          label={file.name}
          isSprite={Math.max(bitmap.width, bitmap.height) <= LARGEST_SPRITE}
        />
        <figcaption>{`${bitmap.width} × ${bitmap.height}`}</figcaption>
      </figure>
      {note && <p class="muted">{note}</p>}
    </>
  );
}

/** A file as what it is, and otherwise as text or hex. */
export function Preview({ file }: { file: Item }): VNode {
  const { path, name, kind, size, version } = file;
  const [hasFailed, setFailed] = useState(false);
  const showing = { url: fileUrl(path, version), name, onError: () => setFailed(true) };
  const format = formatOf(file);
  const ending = name.slice(name.lastIndexOf('.')).toLowerCase();
  if (size === 0) {
    return (
      <div class="preview">
        <EmptyState icon="other" title="This file is empty" />
      </div>
    );
  }
  if (hasFailed)
    return (
      <Unshown
        file={file}
        why="This file cannot be shown. It is damaged, or of a kind that this browser lacks."
      />
    );
  if (format === 'browser' || ending === '.svg') return <ImagePreview {...showing} />;
  if (format) return <DecodedPreview file={file} onError={showing.onError} />;
  if (kind === 'audio' || kind === 'video') return <MediaPreview {...showing} kind={kind} />;
  if (/^\.(ttf|otf|woff2?)$/.test(ending)) return <FontPreview {...showing} />;
  const isArt = !file.isSource && (kind === 'image' || kind === 'model');
  return <Unshown file={file} why={isArt ? `The Packager cannot show ${ending} files.` : undefined} />;
}
