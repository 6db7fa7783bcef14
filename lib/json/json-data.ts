import { codeOf, messageOf } from '../errors.js';
import { type Limits, enforceLimit } from '../limits.js';
import { JsonFault, syntaxFault } from './json-fault.js';
import { measureJson } from './json-size.js';
import { toStrictJson } from './typed-json.js';

/** Parses a game's data at the speed of `JSON.parse`. All that one parser is given counts against its limits together. */
export class JsonDataParser {
  #objects = 0;

  constructor(private readonly limits: Limits) {}

  /** JSON as people type it. Most is strict, and is never rewritten. */
  async parseTyped(text: string): Promise<unknown> {
    try {
      return this.#parseWithinLimits(text);
    } catch {
      return this.parse(toStrictJson(text));
    }
  }

  /** Strict JSON. A mistake is a `JsonFault`. */
  async parse(text: string): Promise<unknown> {
    try {
      return this.#parseWithinLimits(text);
    } catch (error) {
      if (codeOf(error) === 'ERR_VFS_LIMIT') throw error;
      // `JSON.parse` tells the place only for some mistakes, and on some runtimes. A tree always does, but takes room.
      if (measureJson(text).values <= this.limits.configValues)
        (await import('./json-tree.js')).parseJsonTree(text, this.limits);
      const [, position] = /at position (\d+)/.exec(messageOf(error)) ?? [];
      if (position) throw syntaxFault(text, Number(position));
      throw new JsonFault(`The JSON is not valid (${messageOf(error)}).`, text, undefined);
    }
  }

  #parseWithinLimits(text: string): unknown {
    const { depth, objects } = measureJson(text);
    enforceLimit(this.limits, 'configDepth', depth);
    enforceLimit(this.limits, 'dataObjects', this.#objects + objects);
    const value: unknown = JSON.parse(text);
    this.#objects += objects;
    return value;
  }
}
