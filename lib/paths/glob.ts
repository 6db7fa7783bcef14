import { checkOptions } from '../check-options.js';
import { VfsError } from '../errors.js';
import { type Limits, enforceLimit, resolveLimits } from '../limits.js';
import { fold } from './fold.js';
import { GlobTree, endsHere } from './glob-tree.js';
import { nameOf, partsOf } from './path.js';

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
  #byName: GlobTree | undefined;
  #byPath: GlobTree | undefined;
  /** @internal What counts against `limits.globSize`. */
  size = 0;

  constructor(patterns: string | readonly string[], options: { limits?: Partial<Limits> } = {}) {
    checkOptions(options, 'new Glob');
    const limits = resolveLimits(options.limits);
    const grow = (characters: number): void => enforceLimit(limits, 'globSize', (this.size += characters));
    for (const [number, pattern] of [patterns].flat().entries()) {
      if (typeof pattern !== 'string')
        throw new VfsError('EINVAL', `A glob must be a string, not ${typeof pattern}.`);
      enforceLimit(limits, 'pathLength', pattern.length);
      for (const alternative of expandBraces(fold(pattern), grow)) {
        const parts = alternative.split(/[/\\]/);
        const names = parts.filter((part) => part !== '' && part !== '.');
        if (names.length > 0 && parts.at(-1) === '') names.push('**');
        if (parts.length > 1) (this.#byPath ??= new GlobTree()).add(names, number);
        else (this.#byName ??= new GlobTree()).add(names, number);
      }
    }
  }

  /** Whether any pattern matches the path, whose parts are separated by `/`. */
  matches(path: string): boolean {
    return this.#follow(path).some(endsHere);
  }

  /** @internal The places in the list of the patterns that match the path. */
  matching(path: string): number[] {
    return this.#follow(path).flatMap((node) => node.ends);
  }

  /** @internal Whether any pattern matches the path or a folder that it lies in. */
  covers(path: string): boolean {
    const parts = partsOf(fold(path));
    return (
      parts.some((part) => this.#byName?.follow([part]).some(endsHere)) ||
      this.#byPath?.follow(parts, true).some(endsHere) === true
    );
  }

  /** @internal Whether a path inside the folder could match. */
  reachesInto(folder: string): boolean {
    return this.#byName !== undefined || Boolean(this.#byPath?.follow(partsOf(fold(folder))).length);
  }

  #follow(path: string): GlobTree[] {
    const byName = this.#byName?.follow([fold(nameOf(path))]) ?? [];
    const byPath = this.#byPath?.follow(partsOf(fold(path.replace(/^\//, ''))));
    return byPath ? byName.concat(byPath) : byName;
  }
}
