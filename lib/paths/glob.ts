import { checkOptions } from '../check-options.js';
import { VfsError } from '../errors.js';
import { type Limits, enforceLimit, resolveLimits } from '../limits.js';
import { fold } from './fold.js';
import { nameOf, partsOf } from './path.js';

// Matching is done here and not by a regular expression, so that no pattern can take exponential time.

/** Matches one element, or as `ANY`, any run of them. */
type Step = ((element: string) => boolean) | typeof ANY;
const ANY = null;

/** Only the latest `ANY` is ever retried, which is enough, and keeps the time to steps × elements. */
function matchSteps(steps: readonly Step[], elements: readonly string[]): boolean {
  let step = 0;
  let element = 0;
  let retryStep = -1;
  let retryElement = 0;
  while (element < elements.length) {
    const test = steps[step];
    if (test === ANY) {
      retryStep = ++step;
      retryElement = element;
    } else if (test?.(elements[element])) {
      step++;
      element++;
    } else if (retryStep < 0) {
      return false;
    } else {
      step = retryStep;
      element = ++retryElement;
    }
  }
  while (steps[step] === ANY) step++;
  return step === steps.length;
}

function characterStep(token: string): Step {
  if (token === '*') return ANY;
  if (token === '?') return () => true;
  if (!token.startsWith('[') || token === '[') return (character) => character === token;
  const negated = /^\[[!^]./.test(token) && token.length > 3;
  const ranges = [...token.slice(negated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gsu)];
  return (character) =>
    ranges.some(([, low, high]) => character >= low && character <= (high ?? low)) !== negated;
}

function partStep(part: string): Step {
  if (part === '**') return ANY;
  if (part === '*' || part === '*.*') return () => true;
  if (!/[*?[]/.test(part)) return (name) => name === part;
  if (/^\*[^*?[]+$/.test(part)) return (name) => name.endsWith(part.slice(1));
  if (/^[^*?[]+\*$/.test(part)) return (name) => name.startsWith(part.slice(0, -1));
  const steps = part.match(/\[[^\]]+\]|./gsu)!.map(characterStep);
  // Names such as "[HD] hero.png" are common, so a pattern also matches its own text.
  return (name) => name === part || matchSteps(steps, [...name]);
}

/** `grow` is told of each change in the characters that the alternatives take together, before more are made. */
function expandBraces(pattern: string, grow: (characters: number) => void): string[] {
  const done: string[] = [];
  const pending: string[] = [];
  const add = (text: string): void => {
    grow(text.length + 1);
    pending.push(text);
  };
  add(pattern);
  for (let text = pending.pop(); text !== undefined; text = pending.pop()) {
    const group = /\{([^{},]*,[^{}]*)\}/.exec(text);
    if (group) grow(-text.length - 1);
    else done.push(text);
    for (const choice of group?.[1].split(',') ?? []) {
      add(text.slice(0, group!.index) + choice + text.slice(group!.index + group![0].length));
    }
  }
  return done;
}

/**
 * A set of glob patterns with `*`, `?`, `**`, `[a-z]` and `{a,b}`, matched without regard to letter case.
 * A pattern with a `/` is matched against the whole path, any other against the name. One that ends with a `/`
 * matches a folder and all that is in it.
 */
export class Glob {
  readonly #byName: Step[][] = [];
  readonly #byPath: Step[][] = [];
  /** @internal What counts against `limits.globSize`. */
  size = 0;

  constructor(patterns: string | readonly string[], options: { limits?: Partial<Limits> } = {}) {
    checkOptions(options, 'new Glob');
    const limits = resolveLimits(options.limits);
    const grow = (characters: number): void => enforceLimit(limits, 'globSize', (this.size += characters));
    for (const pattern of [patterns].flat()) {
      if (typeof pattern !== 'string')
        throw new VfsError('EINVAL', `A glob must be a string, not ${typeof pattern}.`);
      enforceLimit(limits, 'pathLength', pattern.length);
      for (const alternative of expandBraces(fold(pattern), grow)) {
        const parts = alternative.split(/[/\\]/);
        const steps = parts.filter((part) => part !== '' && part !== '.').map(partStep);
        if (steps.length > 0 && parts.at(-1) === '') steps.push(ANY);
        (parts.length > 1 ? this.#byPath : this.#byName).push(steps);
      }
    }
  }

  /** Whether any pattern matches the path, whose parts are separated by `/`. */
  matches(path: string): boolean {
    const name = [fold(nameOf(path))];
    if (this.#byName.some((steps) => matchSteps(steps, name))) return true;
    if (this.#byPath.length === 0) return false;
    const parts = partsOf(fold(path.replace(/^\//, '')));
    return this.#byPath.some((steps) => matchSteps(steps, parts));
  }

  /** @internal Whether any pattern matches the path or a folder that it lies in. */
  covers(path: string): boolean {
    const parts = partsOf(fold(path));
    return (
      this.#byName.some((steps) => parts.some((part) => matchSteps(steps, [part]))) ||
      this.#byPath.some((steps) => matchSteps([...steps, ANY], parts))
    );
  }

  /** @internal Whether a path inside the folder could match. */
  reachesInto(folder: string): boolean {
    const parts = partsOf(fold(folder));
    const reaches = (steps: Step[]): boolean => {
      const mismatch = parts.findIndex((part, depth) => !steps[depth]?.(part));
      return mismatch < 0 || steps[mismatch] === ANY;
    };
    return this.#byName.length > 0 || this.#byPath.some(reaches);
  }
}
