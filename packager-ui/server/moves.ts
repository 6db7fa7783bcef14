// How rules and patterns follow the files that are renamed or moved.
import type { ImportRule, PackRule, Project } from '../../index.js';
import { globOf } from '../glob-of.js';
import { mapPaths } from './chains.js';
import { keyOf } from './listed-paths.js';

export interface Move {
  move: string;
  to: string;
}

/** The keys of a path and of every folder around it. */
function keysAround(path: string): string[] {
  const parts = keyOf(path).split('/');
  return parts.map((_, depth) => parts.slice(0, depth + 1).join('/'));
}

/** Tells where the moves take a path. */
export function pathAfter(moves: Move[]): (path: string) => string {
  const targets = new Map(moves.map(({ move, to }) => [keyOf(move), to]));
  return (path) => {
    const keys = keysAround(path);
    const depth = keys.findIndex((key) => targets.has(key));
    return depth < 0 ? path : [targets.get(keys[depth]), ...path.split('/').slice(depth + 1)].join('/');
  };
}

/** A pattern that starts with a path follows it. One without a slash is for names in any folder. */
function patternAfter(moves: Move[]): (pattern: string) => string {
  const asGlob = (path: string): string => globOf(path).replace(/^\//, '');
  const follow = pathAfter(moves.map(({ move, to }) => ({ move: asGlob(move), to: asGlob(to) })));
  return (pattern) => {
    const path = pattern.replace(/^\.?\//, '');
    const moved = follow(path);
    if (!pattern.includes('/') || moved === path) return pattern;
    return moved.includes('/') ? moved : `/${moved}`;
  };
}

/** The fields of a project that name paths, as they are after the moves. */
export function afterMoves({ rules = [], imports, exclude }: Project, moves: Move[]): Partial<Project> {
  const follow = patternAfter(moves);
  const followed = <Rule extends PackRule | ImportRule>(rule: Rule): Rule =>
    rule.pattern ? { ...rule, pattern: [rule.pattern].flat().map(follow) } : rule;
  return {
    rules: mapPaths(rules, pathAfter(moves)).map(followed),
    imports: imports?.map(followed),
    exclude: exclude && [exclude].flat().map(follow),
  };
}
