// What the inputs have and the archive will not, and the patterns that decide it.
import { Glob } from '../../index.js';
import { globOf } from '../glob-of.js';
import { unshippedIn } from './layer-choice.js';
import { describe } from './listed-paths.js';
import type { CallRequest, LeftOutRow } from './protocol.js';
import type { Work } from './work.js';

/** What the user can let in comes first. */
export function leftOutOf(work: Work): LeftOutRow[] {
  const { leftOut } = work.catalogue;
  const layers = [...unshippedIn(work)]
    .filter(([source]) => source.list('').length > 0)
    .map(([{ name }, reason]): LeftOutRow => ({ path: name, kind: 'layer', reason }));
  const isPrivate = ({ kind }: LeftOutRow): boolean => kind === 'private';
  return [...layers, ...leftOut.filter(isPrivate), ...leftOut.filter((row) => !isPrivate(row))];
}

export function allow(work: Work, { path }: CallRequest<'allow'>): Promise<void> {
  return work.change(`Allowed ${describe([path])}`, {
    allow: [work.project.allow ?? [], globOf(path)].flat(),
  });
}

/** The patterns of the rules that match no file, and those of the exclusions that leave nothing out. */
export function idlePatternsOf({ project, catalogue }: Work): { rules: string[]; exclude: string[] } {
  const idle = (patterns: string[], paths: string[]): string[] =>
    patterns.filter((pattern) => {
      const glob = new Glob(pattern);
      return !paths.some((path) => glob.matches(path));
    });
  const ofRules = (project.rules ?? []).flatMap(({ pattern = [] }) => pattern);
  return {
    rules: idle(ofRules, [...catalogue.files.keys()]),
    exclude: idle(
      [project.exclude ?? []].flat(),
      catalogue.leftOut.map(({ path }) => path),
    ),
  };
}
