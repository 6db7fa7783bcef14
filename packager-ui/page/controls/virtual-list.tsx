import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useSize } from './use-size.js';

/** As `--row` in the styles. */
const ROW_HEIGHT = 30;
const SPARE_ROWS = 8;
const PAGE = 15;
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
  const { height } = useSize(box);
  const [scroll, setScroll] = useState(0);
  const idOf = (index: number): string => `${label.replaceAll(' ', '-')}-${index}`;

  useLayoutEffect(() => box.current!.scrollTo(0, 0), [props.subject]);
  useLayoutEffect(() => {
    if (cursor < 0 || height === 0) return;
    const lowest = (cursor + (header ? 2 : 1)) * ROW_HEIGHT - height;
    box.current!.scrollTop = Math.min(cursor * ROW_HEIGHT, Math.max(lowest, box.current!.scrollTop));
  }, [cursor, height, props.subject]);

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
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: PAGE, PageUp: -PAGE, End: Infinity, Home: -Infinity }[
      event.key
    ];
    const act = props.keys?.[`${event.ctrlKey || event.metaKey ? 'Ctrl+' : ''}${event.key}`];
    if (act) act(event);
    else if (step && props.onCursor && rows.length > 0) {
      props.onCursor(Math.max(0, Math.min(rows.length - 1, cursor + step)), event);
    } else if (props.nameOf && event.key.length === 1 && !event.ctrlKey && !event.metaKey && !event.altKey) {
      jump(event);
    } else return;
    event.preventDefault();
  };

  const first = Math.max(0, Math.min(rows.length, Math.floor(scroll / ROW_HEIGHT)) - SPARE_ROWS);
  const shown = rows.slice(first, first + Math.ceil(height / ROW_HEIGHT) + 2 * SPARE_ROWS);
  return (
    <div
      ref={box}
      class="list"
      role={role as 'grid'}
      tabIndex={0}
      aria-label={label}
      aria-multiselectable={props.multiple}
      aria-rowcount={role === 'grid' ? rows.length + 1 : undefined}
      aria-activedescendant={cursor < 0 ? undefined : idOf(cursor)}
      onScroll={() => setScroll(box.current!.scrollTop)}
      onKeyDown={onKeyDown}
    >
      {header}
      <div
        role="none"
        style={{ height: `${rows.length * ROW_HEIGHT}px`, paddingTop: `${first * ROW_HEIGHT}px` }}
      >
        {shown.map((row, offset) => children(row, idOf(first + offset), first + offset))}
      </div>
    </div>
  );
}
