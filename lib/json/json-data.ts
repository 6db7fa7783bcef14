import { messageOf } from '../errors.js';
import { type Limits, enforceLimit } from '../limits.js';
import { JsonFault, syntaxFault } from './json-fault.js';
import { measureJson } from './json-size.js';

/** Parses a game's data at the speed of `JSON.parse`. All that one parser is given counts against its limits together. */
export class JsonDataParser {
  #objects = 0;

  constructor(private readonly limits: Limits) {}

  /** Strict JSON. A mistake is a `JsonFault`. */
  async parse(text: string): Promise<unknown> {
    const { depth, objects, values } = measureJson(text);
    enforceLimit(this.limits, 'configDepth', depth);
    enforceLimit(this.limits, 'dataObjects', (this.#objects += objects));
    try {
      return JSON.parse(text);
    } catch (error) {
      // `JSON.parse` tells the place only for some mistakes, and on some runtimes. A tree always does, but takes room.
      if (values <= this.limits.configValues)
        (await import('./json-tree.js')).parseJsonTree(text, 'json', this.limits);
      const [, position] = /at position (\d+)/.exec(messageOf(error)) ?? [];
      if (position) throw syntaxFault(text, Number(position));
      throw new JsonFault(`The JSON is not valid (${messageOf(error)}).`, text, undefined);
    }
  }
}
