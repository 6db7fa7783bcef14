import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { toText } from '../../../index.js';
import { send } from '../api.js';
import { Button } from '../controls/button.js';
import { EmptyState } from '../controls/empty-state.js';
import { formatSize } from '../../format-size.js';

const TEXT_PIECE = 32_000;
const HEX_PIECE = 2048;
const HEX_WIDTH = 8;

/** The bytes as text, unless they are plainly something else. */
function textOf(data: Uint8Array): string | undefined {
  const text = toText(data, { partial: true });
  const isControl = (character: string): boolean =>
    character < '\b' || (character > '\r' && character < '\x1a');
  return [...text.slice(0, HEX_PIECE)].some(isControl) ? undefined : text;
}

function hexOf(data: Uint8Array): string {
  const lines = [];
  for (let at = 0; at < data.length; at += HEX_WIDTH) {
    const row = [...data.subarray(at, at + HEX_WIDTH)];
    const digits = row.map((byte) => byte.toString(16).padStart(2, '0')).join(' ');
    const letters = row.map((byte) => (byte >= 32 && byte < 127 ? String.fromCharCode(byte) : '·')).join('');
    lines.push(`${at.toString(16).padStart(5, '0')} ${digits.padEnd(3 * HEX_WIDTH)}${letters}`);
  }
  return lines.join('\n');
}

interface Props {
  url: string;
  size: number;
  onUnreadable(): void;
}

/** Markup is only ever shown as its text. */
export function BytesPreview({ url, size, onUnreadable }: Props): VNode {
  const [pieces, setPieces] = useState(1);
  const [content, setContent] = useState<Uint8Array | Error>();
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    send(url, { headers: { Range: `bytes=0-${pieces * TEXT_PIECE - 1}` }, signal })
      .then(async (response) => setContent(new Uint8Array(await response.arrayBuffer())))
      .catch((error) => signal.aborted || [setContent(error), onUnreadable()]);
    return () => controller.abort();
  }, [pieces]);

  if (!content) return <div class="preview" />;
  if (content instanceof Error) {
    return (
      <div class="preview" role="alert">
        <EmptyState icon="warning" title="This file cannot be read">
          <p>{content.message}</p>
        </EmptyState>
      </div>
    );
  }
  const text = textOf(content);
  const shown = text === undefined ? content.subarray(0, pieces * HEX_PIECE) : content;
  return (
    <div
      class="preview preview-text"
      tabIndex={0}
      role="group"
      aria-label={text === undefined ? 'Hex preview' : 'Text preview'}
    >
      <pre>{text ?? hexOf(shown)}</pre>
      {shown.length < size && (
        <Button
          label={`Show more (${formatSize(size - shown.length)} left)`}
          onClick={() => setPieces(pieces * 2)}
        />
      )}
    </div>
  );
}
