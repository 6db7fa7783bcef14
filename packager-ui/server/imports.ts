// Edits are made before importers run, so what an importer made can be changed only through the files that it came from.
import { type OpenProject, VfsError } from '../../index.js';
import { count } from '../count.js';
import type { Survey } from './catalogue.js';
import { coveredBy } from './chains.js';
import { sourcesOf } from './import-groups.js';
import { describe, folderOf, keyOf } from './listed-paths.js';
import { type Move, pathAfter } from './moves.js';
import type { ImportGroup } from './protocol.js';
import type { Work } from './work.js';

function refuse(made: string, group: ImportGroup, advice: string): never {
  const sources = sourcesOf(group);
  const origin = sources.length === 1 ? describe(sources) : count(sources.length, 'file');
  const fact = sources.length === 0 ? 'is made by an importer' : `is made from ${origin}`;
  throw new VfsError('EINVAL', `${describe([made])} ${fact}. ${advice}`);
}

/** What has no file of its own under that path, as an image has that is converted in place. */
function newFilesOf(group: ImportGroup): string[] {
  const sources = new Set(sourcesOf(group));
  return group.made.filter((path) => !sources.has(path));
}

/** These paths, and the folders around them. */
function withFolders(paths: Iterable<string>): Set<string> {
  const all = new Set<string>();
  for (let path of paths) for (; path !== '' && !all.has(path); path = folderOf(path)) all.add(path);
  return all;
}

/** The paths that an edit can name: those that are there before the importers run. */
function editable({ catalogue }: Work, paths: string[]): string[] {
  if (catalogue.imports.length === 0) return paths;
  const made = new Set(catalogue.imports.flatMap(newFilesOf));
  const own = [...catalogue.files.keys(), ...catalogue.sources.keys()].filter((path) => !made.has(path));
  const [withMade, withOwn] = [withFolders(made), withFolders(own)];
  return paths.filter((path) => withOwn.has(path) || !withMade.has(path));
}

/** The paths to move. What an importer made follows its sources, and cannot go without them. */
export function movesFor(work: Work, paths: string[]): string[] {
  const isMoving = coveredBy(paths);
  for (const group of work.catalogue.imports) {
    const follows = group.from.length > 0 && sourcesOf(group).every(isMoving);
    const stray = follows ? undefined : newFilesOf(group).find(isMoving);
    if (stray) refuse(stray, group, 'Move or rename that instead, or change the rule under Import.');
  }
  return editable(work, paths);
}

/** The paths to delete, and what else goes with them, in words. Refuses a part of what is made together. */
export function deletionsFor(work: Work, paths: string[]): { paths: string[]; aside: string } {
  const isGoing = coveredBy(paths);
  const [sources, made]: string[][] = [[], []];
  for (const group of work.catalogue.imports) {
    const staying = sourcesOf(group).filter((path) => !isGoing(path));
    const going = group.made.filter(isGoing);
    if (group.from.length === 0) {
      if (going.length > 0) refuse(going[0], group, 'Change the rule under Import.');
    } else if (staying.length === 0) made.push(...group.made.filter((path) => !isGoing(path)));
    else if (going.length === 0) continue;
    else if (going.length === group.made.length) sources.push(...staying);
    else refuse(going[0], group, 'Delete all that is made with it, or change the rule under Import.');
  }
  const asides = [
    sources.length > 0 ? `, with ${count(sources.length, 'source')}` : '',
    made.length > 0 ? `, and ${count(made.length, 'imported file')}` : '',
  ];
  return { paths: [...editable(work, paths), ...sources], aside: asides.join('') };
}

/** Refuses a file in the place of one that an importer makes, which no answer could replace. */
export function assertNotMade({ catalogue }: Work, paths: string[]): void {
  const keys = new Set(paths.map(keyOf));
  for (const group of catalogue.imports) {
    const taken = newFilesOf(group).find((path) => keys.has(keyOf(path)));
    if (taken) refuse(taken, group, 'Give the other file a new name, or change the rule under Import.');
  }
}

/** Refuses a step after which an importer would find the name of one of its files taken. */
export function assertNoNewClash(work: Work, next: OpenProject): void {
  const clashesIn = ({ imported }: OpenProject): VfsError[] =>
    imported.flatMap(({ error }) => ((error?.cause as VfsError)?.code === 'EEXIST' ? error! : []));
  const [known, clashes] = [clashesIn(work.open), clashesIn(next)];
  if (clashes.length <= known.length) return;
  const { message } = clashes.find((clash) => known.every(({ path }) => path !== clash.path)) ?? clashes[0];
  throw new VfsError('EEXIST', `Nothing was changed, since that would break an import. ${message}`);
}

/** Asks before a move takes files away from the rule that converts them. */
export function assertStillImported({ catalogue }: Work, moves: Move[], next: Survey): void {
  const follow = pathAfter(moves);
  const taken = (groups: ImportGroup[], pathOf: (path: string) => string): [string, string][] =>
    groups.flatMap((group) =>
      sourcesOf(group).map((path): [string, string] => [`${group.rule} ${keyOf(pathOf(path))}`, path]),
    );
  const kept = new Map(taken(next.imports, (path) => path));
  const lost = taken(catalogue.imports, follow)
    .filter(([id, path]) => follow(path) !== path && !kept.has(id))
    .map(([, path]) => path);
  if (lost.length === 0) return;
  const result = lost.length === 1 ? 'What it makes of that file' : 'What it makes of those files';
  const message = `The import rule will no longer take ${describe(lost)}. ${result} will leave the archive.`;
  throw new VfsError('UNIMPORTS', message);
}
