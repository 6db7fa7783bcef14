// Turns what the user does to files into steps of the project.
import { readdirSync, statSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import { type CommonOptions, type OpenProject, type ProjectEdit, VfsError } from '../../index.js';
import type { Survey } from './catalogue.js';
import { addTo, coveredBy, rulesWithout, withFolderPatterns } from './chains.js';
import { assertNoNewClash, assertNotMade, assertStillImported, deletionsFor, movesFor } from './imports.js';
import { describe, folderOf, inFolder, keyOf } from './listed-paths.js';
import { type Move, afterMoves } from './moves.js';
import type { CallRequest } from './protocol.js';
import type { Work } from './work.js';

/** A file or folder that is about to get the path `to`. */
interface Arrival {
  to: string;
  isFolder: boolean;
}

const appended = (work: Work, edits: ProjectEdit[]): ProjectEdit[] => [
  ...(work.project.edits ?? []),
  ...edits,
];

function checkedName(typed: string): string {
  const name = typed.trim();
  if (/^\.{0,2}$/.test(name)) throw new VfsError('EINVAL', 'Type a name.');
  if (/[/\\\p{Cc}]/u.test(name)) throw new VfsError('EINVAL', 'A name cannot hold “/” or “\\”.');
  return name;
}

function assertFree(work: Work, path: string, own?: string): void {
  const rival = work.catalogue.spellingsOf(path).find((spelling) => spelling !== own);
  if (rival)
    throw new VfsError('EEXIST', `${describe([rival])} is in this folder already. Choose another name.`);
}

/** Refuses what no answer could mend, and then asks before anything is replaced. */
function assertRoom(work: Work, arrivals: Arrival[], replace: boolean | undefined): void {
  assertNotMade(
    work,
    arrivals.map(({ to }) => to),
  );
  const sources = new Set([...work.catalogue.sources.values()].map(({ key }) => key));
  const byKey = new Map<string, Arrival[]>();
  for (const arrival of arrivals) addTo(byKey, keyOf(arrival.to), arrival);
  const taken: string[] = [];
  for (const group of byKey.values()) {
    const [{ to, isFolder }] = group;
    if (group.length > 1 && !group.every((arrival) => arrival.isFolder)) {
      const message = `${describe([to])} and ${describe([group[1].to])} would be one name here, and one of them lost.`;
      throw new VfsError('EEXIST', `${message} Rename one first.`);
    }
    const rival = sources.has(keyOf(to))
      ? { type: 'file', name: posix.basename(to) }
      : work.open.source.stat(`/${to}`);
    if (rival && (rival.type === 'directory') !== isFolder) {
      const message = `The ${isFolder ? 'file' : 'folder'} “${rival.name}” is there already, and a ${isFolder ? 'folder' : 'file'} cannot replace it.`;
      throw new VfsError('EEXIST', `${message} Rename or delete it first.`);
    }
    if (rival || group.length > 1) taken.push(to);
  }
  if (replace || taken.length === 0) return;
  const subject = `${describe(taken)} ${taken.length === 1 ? 'is' : 'are'} there already.`;
  throw new VfsError('REPLACES', `${subject} Folders will be merged, and files of the same name replaced.`);
}

/** Refuses a step of which nothing would show, and has the label of any other say what it leaves out. */
function labelled(
  work: Work,
  label: string,
  targets: string[],
): (survey: Survey, open: OpenProject) => string {
  return ({ leftOut }, open) => {
    assertNoNewClash(work, open);
    const keys = new Set(targets.map(keyOf));
    const isArriving = coveredBy(targets);
    const known = new Set(work.catalogue.leftOut.map(({ path }) => path));
    const lost = leftOut
      .filter(({ kind }) => kind !== 'deleted' && kind !== 'replaced')
      .filter(({ path }) => keys.has(keyOf(path)) || (isArriving(path) && !known.has(path)));
    // What is private can be allowed only once it is in the project.
    const whole = lost.filter(({ path, kind }) => keys.has(keyOf(path)) && kind !== 'private');
    if (whole.length > 0 && whole.length >= keys.size) {
      const advice = whole[0].kind === 'excluded' ? ' Change “Leave out” under Filters first.' : '';
      throw new VfsError('EINVAL', `${describe(targets)} would be left out: ${whole[0].reason}.${advice}`);
    }
    if (lost.length === 0) return label;
    return `${label}, but ${describe(lost.map(({ path }) => path))} ${lost.length === 1 ? 'is' : 'are'} left out`;
  };
}

export async function add(
  work: Work,
  { paths, into, contentsOnly, replace }: CallRequest<'add'>,
  job?: CommonOptions,
): Promise<void> {
  const isFolder = (path: string): boolean => !!statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const spills = (path: string): boolean => contentsOnly === true && isFolder(path);
  const arrivals = paths
    .flatMap((path) => (spills(path) ? readdirSync(path).map((name) => join(path, name)) : [path]))
    .map((path) => ({ to: inFolder(into, basename(path)), isFolder: isFolder(path) }));
  assertRoom(work, arrivals, replace);
  const edits = paths.map((path) => ({
    add: path,
    to: spills(path) ? into : inFolder(into, basename(path)),
  }));
  const targets = arrivals.map(({ to }) => to);
  await work.change(
    labelled(work, `Added ${describe(targets)}`, targets),
    { edits: appended(work, edits) },
    job,
  );
}

function moveTo(
  work: Work,
  label: string,
  moves: Move[],
  { unimport, ...job }: { unimport?: boolean } & CommonOptions,
): Promise<void> {
  const targets = moves.map(({ to }) => to);
  const checked = (survey: Survey, open: OpenProject): string => {
    const text = labelled(work, label, targets)(survey, open);
    if (!unimport) assertStillImported(work, moves, survey);
    return text;
  };
  return work.change(checked, { ...afterMoves(work.project, moves), edits: appended(work, moves) }, job);
}

export async function move(
  work: Work,
  { paths, into, replace, unimport }: CallRequest<'move'>,
  job: CommonOptions,
): Promise<void> {
  const isMoving = coveredBy(paths);
  if (isMoving(into)) throw new VfsError('EINVAL', 'A folder cannot be moved into itself.');
  const leaving = paths.filter((path) => folderOf(path) !== into && !isMoving(folderOf(path)));
  const moves = movesFor(work, leaving).map((path) => ({
    move: path,
    to: inFolder(into, posix.basename(path)),
  }));
  if (moves.length === 0) return;
  const arrivals = moves.map(({ move, to }) => ({ to, isFolder: work.catalogue.folders.has(move) }));
  assertRoom(work, arrivals, replace);
  await moveTo(work, `Moved ${describe(paths)}`, moves, { ...job, unimport });
}

export async function rename(
  work: Work,
  { path, name, unimport }: CallRequest<'rename'>,
  job: CommonOptions,
): Promise<void> {
  const to = inFolder(folderOf(path), checkedName(name));
  if (to === path) return;
  assertFree(work, to, path);
  const moves = movesFor(work, [path]).map((move) => ({ move, to }));
  await moveTo(work, `Renamed ${describe([path])}`, moves, { ...job, unimport });
}

export async function remove(work: Work, request: CallRequest<'remove'>): Promise<void> {
  const { files, folders, sources } = work.catalogue;
  const paths = request.paths.filter((path) => files.has(path) || folders.has(path) || sources.has(path));
  work.assertEditable();
  if (paths.length === 0) return;
  const going = deletionsFor(work, paths);
  const edits = going.paths.map((path) => ({ delete: path }));
  const rules = rulesWithout(work.project.rules ?? [], paths);
  const label = `${request.isUnread ? 'Left out' : 'Deleted'} ${describe(paths)}${going.aside}`;
  await work.change(label, { edits: appended(work, edits), rules });
}

export function makeFolder(work: Work, { into, name }: CallRequest<'makeFolder'>): Promise<void> {
  const folder = inFolder(into, checkedName(name));
  assertFree(work, folder);
  const label = labelled(work, `Made the folder ${describe([folder])}`, [folder]);
  return work.change(label, { edits: appended(work, [{ folder }]) });
}

export function setChain(work: Work, { paths, filters }: CallRequest<'setChain'>): Promise<void> {
  const rules = [{ paths, filters }, ...rulesWithout(work.project.rules ?? [], paths)];
  return work.change(`Set filters for ${describe(paths)}`, { rules });
}

const SETTINGS = {
  exclude: 'Changed what is left out',
  allow: 'Changed what is allowed',
  imports: 'Changed what is imported',
  order: 'Changed the order',
  filters: 'Changed filters',
  rules: 'Changed filters',
};

export async function configure(
  work: Work,
  request: CallRequest<'configure'>,
  job: CommonOptions,
): Promise<void> {
  const names = (Object.keys(SETTINGS) as (keyof typeof SETTINGS)[]).filter((name) => request[name]);
  if (names.length === 0) return;
  const settings = {
    ...request,
    rules: request.rules && withFolderPatterns(request.rules, work.catalogue),
    imports: request.imports && withFolderPatterns(request.imports, work.catalogue),
  };
  await work.change(SETTINGS[names[0]], Object.fromEntries(names.map((name) => [name, settings[name]])), job);
}

/** Takes the inputs and edits that cannot be used out of the project. */
export function forgetMissing(work: Work): Promise<void> {
  const { inputs, edits } = work.open.project;
  return work.change('Forgot what is missing', { inputs, edits });
}
