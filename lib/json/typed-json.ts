// JSON as people type it: with comments, trailing commas, single quotes, bare keys, and text that runs over lines.

const WORD = /[^\s"',:/[\]{}]+/y;
const NUMBER = /^[-+]?(0x[\da-f]+|(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|Infinity)$/i;
const STRICT_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$/i;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;
const LINE_END = /[\r\n]|$/g;
/** Pieces are joined in batches, since millions of small strings take many times the room of the text. */
const BATCH = 4096;

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** One pass over a text, which copies what is right and replaces the rest. */
class Rewriter {
  #result = '';
  #pieces: string[] = [];
  #copied = 0;
  readonly #lastClosing: number;

  constructor(private readonly text: string) {
    this.#lastClosing = text.lastIndexOf('*/');
  }

  run(): string {
    const { text } = this;
    for (let at = this.#passGap(0); at < text.length; at = this.#passGap(at)) {
      const word = matchAt(WORD, text, at)?.[0];
      if (word) at = this.#word(word, at);
      else if (text[at] === '"' || text[at] === "'") at = this.#string(at);
      else if (text[at++] === ',' && /[\]}]/.test(text[this.#endOfGap(at)] ?? ''))
        this.#replace(at - 1, at, '');
    }
    return this.#result + this.#pieces.join('') + text.slice(this.#copied);
  }

  #replace(start: number, end: number, replacement: string): void {
    this.#pieces.push(this.text.slice(this.#copied, start), replacement);
    this.#copied = end;
    if (this.#pieces.length >= BATCH) this.#result += this.#pieces.splice(0).join('');
  }

  /** Where white space and comments end. A comment that is never closed is left for the parser to report. */
  #endOfGap(start: number): number {
    const { text } = this;
    for (let at = start; ;) {
      if (/\s/.test(text[at] ?? '')) at++;
      else if (text.startsWith('//', at)) at = matchAt(LINE_END, text, at)!.index;
      else if (text.startsWith('/*', at) && at + 2 <= this.#lastClosing) at = text.indexOf('*/', at + 2) + 2;
      else return at;
    }
  }

  #passGap(start: number): number {
    const end = this.#endOfGap(start);
    const gap = this.text.slice(start, end);
    if (/[^ \t\r\n]/.test(gap)) this.#replace(start, end, ` ${gap.replace(/[^\r\n]+/g, '')}`);
    return end;
  }

  #word(word: string, start: number): number {
    const end = start + word.length;
    if (this.text[this.#endOfGap(end)] === ':' && /^[\p{ID_Continue}$]+$/u.test(word)) {
      this.#replace(start, end, `"${word}"`);
    } else if (word === 'NaN') {
      this.#replace(start, end, 'null');
    } else if (word.length < 100 && NUMBER.test(word) && !STRICT_NUMBER.test(word)) {
      const size = String(Number(word.replace(/^[-+]/, ''))).replace('Infinity', '1e999');
      this.#replace(start, end, word.startsWith('-') ? `-${size}` : size);
    }
    return end;
  }

  /** The line breaks that it held follow it, so that every line keeps its number. */
  #string(start: number): number {
    const { text } = this;
    const mark = text[start];
    let [at, lines] = [start + 1, 0];
    if (mark === "'") this.#replace(start, at, '"');
    for (; at < text.length && text[at] !== mark; at++) {
      const letter = text[at];
      if (letter === '\n') lines++;
      if (letter === '\\') at = this.#escape(at);
      else if (letter === '\r' && text[at + 1] === '\n') this.#replace(at, at + 1, '');
      else if (letter < ' ' || letter === '"') this.#replace(at, at + 1, JSON.stringify(letter).slice(1, -1));
    }
    if (at < text.length && (mark === "'" || lines > 0)) this.#replace(at, at + 1, `"${'\n'.repeat(lines)}`);
    return at + 1;
  }

  /** Gives the place of its last letter. A backslash that starts no escape stands for itself, as in `C:\mods`. */
  #escape(at: number): number {
    if (matchAt(ESCAPE, this.text, at)) return at + 1;
    const isQuote = this.text[at + 1] === "'";
    this.#replace(at, at + 1, isQuote ? '' : '\\\\');
    return isQuote ? at + 1 : at;
  }
}

/** The same data as strict JSON, on the same lines. Any other mistake stays, for the parser to find. */
export const toStrictJson = (text: string): string => new Rewriter(text).run();
