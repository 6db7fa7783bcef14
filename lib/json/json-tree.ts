import { type ValueNode, parse } from '@humanwhocodes/momoa';
import { type Limits, enforceLimit } from '../limits.js';
import { JsonFault, syntaxFault } from './json-fault.js';
import { measureJson } from './json-size.js';

/** Parses strict JSON, and keeps the place of each value. A mistake is a `JsonFault`. */
export function parseJsonTree(text: string, limits: Limits): ValueNode {
  const { depth, values } = measureJson(text);
  enforceLimit(limits, 'configDepth', depth);
  enforceLimit(limits, 'configValues', values);
  try {
    return parse(text).body;
  } catch (error) {
    const { offset } = error as { offset?: number };
    // The stack has run out, which a raised limit allows.
    if (offset === undefined) throw new JsonFault('The JSON is nested too deeply.', text, undefined);
    throw syntaxFault(text, offset);
  }
}
