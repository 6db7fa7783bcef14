/** What is selected after a click or a key on a row: Shift takes the run from the first that was selected, and Ctrl or Command toggles. */
export function selectionAfter(
  event: MouseEvent | KeyboardEvent,
  rows: readonly { path: string }[],
  index: number,
  before: ReadonlySet<string>,
): ReadonlySet<string> {
  const { path } = rows[index];
  const [anchor] = before;
  const start = event.shiftKey ? rows.findIndex((row) => row.path === anchor) : -1;
  if (start >= 0) {
    const run = rows.slice(Math.min(start, index), Math.max(start, index) + 1);
    return new Set([anchor, ...run.map((row) => row.path)]);
  }
  if (!event.ctrlKey && !event.metaKey) return new Set([path]);
  if ('key' in event && event.key !== ' ') return before;
  const toggled = new Set(before);
  if (!toggled.delete(path)) toggled.add(path);
  return toggled;
}
