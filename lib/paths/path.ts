import { VfsError, quote } from '../errors.js';
import { fold } from './fold.js';

// A clean path has `/` between its parts, none at either end, and no `.` or `..`. The root is ''.

const UNCLEAN = /[\\\0]|(?:^|\/)\.{0,2}(?:\/|$)/;
const DEFINED_NAME = /^([^/\\:]*):/;
const UNREACHABLE_NAME = /[/\\\0]|^\.{0,2}$|\p{Surrogate}/u;

/** A path as a caller gave it, taken apart. */
export interface ParsedPath {
  /** The name before the `:`, if the path goes through a defined path. */
  defined: string | undefined;
  /** Clean. */
  path: string;
}

/** Applies the path grammar, except for defined paths. */
export function cleanPath(text: string, asked = text): string {
  if (!UNCLEAN.test(text)) return text;
  if (text.includes('\0')) {
    throw new VfsError('EINVAL', `The path ${quote(asked)} holds a NUL character.`, { path: asked });
  }
  const parts: string[] = [];
  for (const part of text.split(/[/\\]/)) {
    if (part === '' || part === '.') continue;
    if (part !== '..') parts.push(part);
    else if (parts.pop() === undefined) {
      throw new VfsError('EINVAL', `The path ${quote(asked)} leaves the root: it has one ".." too many.`, {
        path: asked,
      });
    }
  }
  return parts.join('/');
}

/** Applies the whole path grammar. */
export function parsePath(text: string): ParsedPath {
  if (typeof text !== 'string') throw new VfsError('EINVAL', `A path must be a string, not ${typeof text}.`);
  const prefix = text.includes(':') ? DEFINED_NAME.exec(text) : null;
  if (!prefix) return { defined: undefined, path: cleanPath(text) };
  return { defined: prefix[1], path: cleanPath(text.slice(prefix[0].length), text) };
}

/** Writes a clean path so that `parsePath` reads it back. */
export function formatPath(path: string, defined?: string): string {
  if (defined !== undefined) return `${defined}:${path}`;
  return path.includes(':') && DEFINED_NAME.test(path) ? `/${path}` : path;
}

/**
 * A path in its plain form: forward slashes, and no `.`, `..` or spare separators.
 * Letter case and a defined path's name are kept. Throws `EINVAL` if it leaves the root.
 */
export function normalizePath(text: string): string {
  const { defined, path } = parsePath(text);
  return formatPath(path, defined);
}

/** One string for all spellings of a path, to key a `Map` with. Not for storing: it depends on the runtime. */
export function pathKey(text: string): string {
  return fold(normalizePath(text));
}

/** Whether some path leads to a file or folder of this name. */
export function isReachableName(name: string): boolean {
  return !UNREACHABLE_NAME.test(name);
}

/** Joins clean paths. */
export function joinPath(folder: string, rest: string): string {
  return folder === '' || rest === '' ? folder + rest : `${folder}/${rest}`;
}

/** The last part of a clean path. */
export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** All but the last part of a clean path. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

/** The parts of a clean path; none for the root. */
export function partsOf(path: string): string[] {
  return path === '' ? [] : path.split('/');
}

/** The rest of `path` if it is `folder` or lies in it, however either is spelled. */
export function pathWithin(folder: string, path: string): string | undefined {
  if (folder === '') return path;
  const depth = partsOf(folder).length;
  const parts = partsOf(path);
  return fold(parts.slice(0, depth).join('/')) === fold(folder) ? parts.slice(depth).join('/') : undefined;
}

/** Orders by UTF-16 code unit, which is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}
