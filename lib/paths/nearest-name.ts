import { quote } from '../errors.js';
import { fold } from './fold.js';

/** Edits between two strings, where swapping neighbours is one edit. Gives up past `most`. */
function editDistance(a: string, b: string, most: number): number {
  if (Math.abs(a.length - b.length) > most) return Infinity;
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let row = 1; row <= a.length; row++) {
    const current = [row];
    for (let column = 1; column <= b.length; column++) {
      const replace = previous[column - 1] + (a[row - 1] === b[column - 1] ? 0 : 1);
      const swapped = row > 1 && column > 1 && a[row - 1] === b[column - 2] && a[row - 2] === b[column - 1];
      const swap = swapped ? older[column - 2] + 1 : Infinity;
      current.push(Math.min(previous[column] + 1, current[column - 1] + 1, replace, swap));
    }
    if (Math.min(...current) > most) return Infinity;
    older = previous;
    previous = current;
  }
  return previous[b.length];
}

/** The candidate that `name` is most likely a misspelling of, if any is close. */
export function nearestName(name: string, candidates: Iterable<string>): string | undefined {
  const wanted = fold(name);
  let most = Math.min(4, Math.floor(wanted.length / 2), Math.max(2, Math.floor(wanted.length / 3)));
  let nearest: string | undefined;
  for (const candidate of candidates) {
    const distance = editDistance(wanted, fold(candidate), most);
    if (distance > most) continue;
    nearest = candidate;
    most = distance - 1;
  }
  return nearest;
}

/** The sentences that follow "X is not known": the nearest valid spelling, and all that are valid. */
export function suggestNames(name: string, valid: readonly string[]): string {
  if (valid.length === 0) return 'There are none.';
  const nearest = nearestName(name, valid);
  const hint = nearest === undefined ? '' : `Did you mean ${quote(nearest)}? `;
  return `${hint}Known: ${valid.map(quote).join(', ')}.`;
}
