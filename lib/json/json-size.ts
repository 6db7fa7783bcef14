/** What parsing some JSON would make. A parser cannot be stopped, so this is held to the limits first. */
export interface JsonSize {
  /** Levels of brackets. */
  depth: number;
  /** Objects and lists. */
  objects: number;
  /** Values of any kind. An empty object or list counts twice. */
  values: number;
}

const [QUOTE, BACKSLASH, COMMA, OPEN_OBJECT, CLOSE_OBJECT, OPEN_LIST, CLOSE_LIST] = Array.from(
  '"\\,{}[]',
  (mark) => mark.charCodeAt(0),
);

/** Counts the marks outside strings. The text need not be valid. */
export function measureJson(text: string): JsonSize {
  let [level, depth, objects, commas] = [0, 0, 0, 0];
  for (let at = 0; at < text.length; at++) {
    const mark = text.charCodeAt(at);
    if (mark === QUOTE) {
      while (++at < text.length && text.charCodeAt(at) !== QUOTE) if (text.charCodeAt(at) === BACKSLASH) at++;
    } else if (mark === COMMA) {
      commas++;
    } else if (mark === OPEN_OBJECT || mark === OPEN_LIST) {
      objects++;
      depth = Math.max(depth, ++level);
    } else if (mark === CLOSE_OBJECT || mark === CLOSE_LIST) {
      level--;
    }
  }
  return { depth, objects, values: 1 + objects + commas };
}
