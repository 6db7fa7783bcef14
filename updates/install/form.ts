// How a release is installed: which of its files, and whether they stay compressed. The index section `inst` holds it.
import type { JpakEntry, JpakIndex } from '../../formats/jpak/jpak-index.js';
import { type Bytes, decodeText, encodeText } from '../../lib/bytes/bytes.js';
import { VfsError, corrupt } from '../../lib/errors.js';
import { enforceLimit } from '../../lib/limits.js';
import { Glob } from '../../lib/paths/glob.js';
import type { PullOptions } from './pull-options.js';

export interface Form {
  readonly compact: boolean;
  readonly include?: readonly string[] | undefined;
  readonly exclude?: readonly string[] | undefined;
}

const isGlobs = (value: unknown): boolean =>
  value === undefined || (Array.isArray(value) && value.every((glob) => typeof glob === 'string'));

const forms = new WeakMap<JpakIndex, Form>();

/** An archive without the section is as `pack` wrote it. */
export function formOf(index: JpakIndex): Form {
  if (!forms.has(index)) forms.set(index, decodeForm(index));
  return forms.get(index)!;
}

function decodeForm({ sections, limits }: JpakIndex): Form {
  const section = sections.get('inst')?.[0];
  if (!section) return { compact: true };
  enforceLimit(limits, 'configSize', section.length);
  try {
    const { compact, include, exclude } = JSON.parse(decodeText(section)) as Form;
    if (typeof compact === 'boolean' && isGlobs(include) && isGlobs(exclude))
      return { compact, include, exclude };
  } catch {
    // Reported below, like any other wrong shape.
  }
  throw corrupt('The record of how it was installed cannot be read');
}

export const encodeForm = ({ compact, include, exclude }: Form): Bytes =>
  encodeText(JSON.stringify({ compact, include, exclude }));

export const isSameForm = (one: Form, other: Form): boolean =>
  decodeText(encodeForm(one)) === decodeText(encodeForm(other));

/** Fails for options that could make no form. */
export function checkForm({ include = [], exclude = [], compact = false, limits }: PullOptions): void {
  new Glob([include, exclude].flat(), { limits });
  if (typeof compact !== 'boolean') throw new VfsError('EINVAL', '"compact" is true or false.');
}

/** What the options ask for, and otherwise what the install has. */
export function formFor({ include, exclude, compact }: PullOptions, installed: Form | undefined): Form {
  const sorted = (globs: string | readonly string[]): string[] => [...new Set([globs].flat())].sort();
  const excluded = sorted(exclude ?? []);
  const choice =
    include === undefined && exclude === undefined
      ? installed
      : {
          include: include === undefined ? undefined : sorted(include),
          exclude: excluded[0] === undefined ? undefined : excluded,
        };
  return { ...choice, compact: compact ?? installed?.compact ?? false };
}

/** The entries that an install in this form goes without. A folder that is not chosen stays if a chosen file is in it. */
export function omittedFrom(index: JpakIndex, { include, exclude }: Form): Set<number> {
  const omitted = new Set<number>();
  if (!include && !exclude && !index.partial) return omitted;
  const { limits, table } = index;
  const [included, excluded] = [include, exclude].map((globs) => globs && new Glob(globs, { limits }));
  const kept = new Set([0]);
  const visit = (entry: JpakEntry): boolean => {
    const holdsAny = entry.type === 'directory' && index.listFolder(entry).filter(visit).length > 0;
    const isKept = holdsAny || (!excluded?.covers(entry.path) && (included?.covers(entry.path) ?? true));
    if (isKept) kept.add(entry.number);
    return isKept;
  };
  index.listFolder(index.entry('', 0)).forEach(visit);
  for (let number = 1; number < table.count; number++) if (!kept.has(number)) omitted.add(number);
  if (omitted.size > 0 && index.baseId !== undefined)
    throw new VfsError('EINVAL', 'A patch is installed whole. Leave out "include" and "exclude".');
  return omitted;
}
