import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useSize } from './use-size.js';

/** As `--row` in the styles. */
const ROW_HEIGHT = 30;
/** As `.thumbnail` in the styles. */
const TILE = { width: 124, height: 140 };
/** How far the rows reach past what is in sight, and how far Page Down goes, in pixels. */
const SPARE = 240;
const PAGE = 450;
/** Letters that follow one another sooner than this spell one name. */
const TYPING_MS = 800;

interface Props<Row> {
  label: string;
  role: 'grid' | 'tree' | 'listbox' | 'list';
  rows: readonly Row[];
  /** The row must take `id`. */
  children(row: Row, id: string, index: number): VNode;
  /** One row that stays at the top. */
  header?: VNode;
  /** The index that the keyboard is on, which is kept in sight. */
  cursor?: number;
  multiple?: boolean;
  /** Lays the rows out side by side, as many as fit. */
  asTiles?: boolean;
  /** What the rows are of. When it changes, the list goes back to its top. */
  subject?: string;
  /** The arrow and paging keys ask for another index. */
  onCursor?(index: number, event: KeyboardEvent): void;
  /** With it, typing goes to the first row whose name begins so. */
  nameOf?(row: Row): string;
  /** What other keys do. */
  keys?: Record<string, ((event: KeyboardEvent) => unknown) | false | undefined>;
}

/** A list of any length, of which only the rows in sight exist. */
export function VirtualList<Row>({
  label,
  role,
  rows,
  children,
  header,
  cursor = -1,
  ...props
}: Props<Row>): VNode {
  const box = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(box);
  const across = props.asTiles ? Math.max(1, Math.floor(width / TILE.width)) : 1;
  const lineHeight = props.asTiles ? TILE.height : ROW_HEIGHT;
  const [scroll, setScroll] = useState(0);
  const idOf = (index: number): string => `${label.replaceAll(' ', '-')}-${index}`;

  useLayoutEffect(() => box.current!.scrollTo(0, 0), [props.subject]);
  useLayoutEffect(() => {
    if (cursor < 0 || height === 0) return;
    const top = Math.floor(cursor / across) * lineHeight;
    const lowest = top + (header ? 2 : 1) * lineHeight - height;
    box.current!.scrollTop = Math.min(top, Math.max(lowest, box.current!.scrollTop));
  }, [cursor, height, across, props.subject]);

  const typed = useRef({ text: '', at: 0 });
  const jump = (event: KeyboardEvent): void => {
    const earlier = event.timeStamp - typed.current.at < TYPING_MS ? typed.current.text : '';
    const text = earlier + event.key.toLowerCase();
    typed.current = { text, at: event.timeStamp };
    const index = rows.findIndex((row) => props.nameOf!(row).toLowerCase().startsWith(text));
    // Shift gave a capital letter here, and extends no selection.
    if (index >= 0) props.onCursor?.(index, new KeyboardEvent('keydown'));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.target !== box.current) return;
    const page = Math.floor(PAGE / lineHeight) * across;
    const step = {
      ...{ ArrowDown: cursor < 0 ? 1 : across, ArrowUp: -across, PageDown: page, PageUp: -page },
      ...{ End: Infinity, Home: -Infinity },
      ...(props.asTiles && { ArrowRight: 1, ArrowLeft: -1 }),
    }[event.key];
    const act = props.keys?.[`${event.ctrlKey || event.metaKey ? 'Ctrl+' : ''}${event.key}`];
    if (act) {
      typed.current.text = '';
      act(event);
    } else if (step && props.onCursor && rows.length > 0) {
      props.onCursor(Math.max(0, Math.min(rows.length - 1, cursor + step)), event);
    } else if (props.nameOf && event.key.length === 1 && !event.ctrlKey && !event.metaKey && !event.altKey) {
      jump(event);
    } else return;
    event.preventDefault();
  };

  const lines = Math.ceil(rows.length / across);
  const firstLine = Math.max(0, Math.floor((Math.min(lines * lineHeight, scroll) - SPARE) / lineHeight));
  const first = firstLine * across;
  const shown = rows.slice(first, first + (Math.ceil((height + 2 * SPARE) / lineHeight) + 1) * across);
  return (
    <div
      ref={box}
      class="list"
      role={role as 'grid'}
      tabIndex={0}
      aria-label={label}
      aria-multiselectable={props.multiple}
      aria-rowcount={role === 'grid' ? rows.length + (header ? 1 : 0) : undefined}
      aria-activedescendant={cursor < 0 ? undefined : idOf(cursor)}
      onScroll={() => setScroll(box.current!.scrollTop)}
      onKeyDown={onKeyDown}
    >
      {header}
      <div
        role="none"
        class={props.asTiles ? 'thumbnails' : undefined}
        style={{
          height: `${lines * lineHeight}px`,
          paddingTop: `${firstLine * lineHeight}px`,
          '--across': across,
        }}
      >
        {shown.map((row, offset) => children(row, idOf(first + offset), first + offset))}
      </div>
    </div>
  );
}
