import { promisify } from 'node:util';
import { wrongArgument } from './call.js';

export type Callback = (error: unknown, ...results: unknown[]) => void;

/**
 * The callback form of a call. The callback gets a turn of the event loop, so that what it throws is uncaught as in
 * Node, and a long walk lets frames through. `fields` are the parts of a result that it takes one by one.
 */
export function withCallback(
  call: (...parameters: never[]) => Promise<unknown>,
  fields?: string[],
): (...parameters: unknown[]) => void {
  const form = (...parameters: unknown[]): void => {
    const callback = parameters.pop() as Callback;
    if (typeof callback !== 'function') throw wrongArgument('The last argument must be a callback.');
    const partsOf = (result: unknown): unknown[] =>
      fields?.map((field) => (result as Record<string, unknown>)[field]) ??
      (result === undefined ? [] : [result]);
    call(...(parameters as never[])).then(
      (result) => setImmediate(callback, null, ...partsOf(result)),
      (error) => setImmediate(callback, error),
    );
  };
  return fields ? Object.assign(form, { [promisify.custom]: call }) : form;
}
