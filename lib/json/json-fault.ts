import { printable } from '../errors.js';

/** A mistake in JSON. Each reader turns it into an error of its own, which names the file. */
export class JsonFault extends Error {
  /** Counted from 1. */
  readonly line: number | undefined;

  /** `advice` is whole sentences. `offset` is where in `text` the mistake is, if that is known. */
  constructor(advice: string, text: string, offset: number | undefined) {
    super(printable(advice));
    if (offset === undefined) return;
    const breaks = /\r\n?|\n/g;
    this.line = 1;
    while (breaks.test(text) && breaks.lastIndex <= offset) this.line++;
  }
}

function adviceAt(text: string, offset: number): string {
  const before = text.slice(0, offset).trimEnd().at(-1) ?? '';
  const rest = text.slice(offset, offset + 30).split(/[\r\n]/)[0];
  if (/^,?$/.test(text.slice(offset).trim()))
    return 'The JSON ends too early. Check that every {, [ and " is closed.';
  if (/^(\/[/*]|#)/.test(rest)) return 'JSON has no comments. Remove this one.';
  if (before === '\\') return 'Write paths with "/", or double each backslash.';
  const place = `The JSON is not valid at ${rest ? `\`${rest}\`` : 'the end of the line'}.`;
  if (/^[\]}]/.test(rest))
    return `${place} ${before === ',' ? 'Remove the comma before it.' : 'Look for a missing value or a wrong bracket.'}`;
  if (/["\w\]}]/.test(before) && /^["{[\w-]/.test(rest)) return `${place} A comma or a colon is missing.`;
  return `${place} Text goes between straight double quotes, on one line.`;
}

/** The fault for text that stops being JSON at `offset`. */
export function syntaxFault(text: string, offset: number): JsonFault {
  return new JsonFault(adviceAt(text, offset), text, offset);
}
