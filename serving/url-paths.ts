import { codeOf } from '../lib/errors.js';

/** Undoes percent-encoding. A `%` that starts no valid escape stands for itself, as in `100%.png`. */
export function decodePath(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes;
    }
  });
}

/** The result of a look-up, or `undefined` if the path breaks the grammar, as one from a URL may. */
export function unlessInvalid<T>(lookUp: () => T): T | undefined {
  try {
    return lookUp();
  } catch (error) {
    if (codeOf(error) === 'EINVAL') return undefined;
    throw error;
  }
}
