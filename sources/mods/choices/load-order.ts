// The text of the load order: one mod a line, and the last wins. `-name` disables a mod and `#` starts a comment.
import { VfsError, quote } from '../../../lib/errors.js';
import { nearestName } from '../../../lib/paths/nearest-name.js';
import type { Mod } from '../mod.js';
import { stemOf } from '../mod-names.js';
import type { Choice } from './arrangement.js';
import { type ModIndex, type Target, keyIn, labelOf } from './mod-index.js';

/** Finding the nearest name looks at every mod, so only this many lines get a hint. */
const MOST_HINTS = 20;
/** Lines that name no mod get a warning each up to this many, and then one for all the rest. */
const MOST_WARNINGS = 100;

/** One line of the file, which is `text` and then `comment`. */
interface Line {
  text: string;
  comment: string;
  /** The text without its minus. */
  spelling: string;
  isDisabled: boolean;
  /** What it means, if that is installed. */
  mod?: Mod;
  target?: Target;
}

/** A name may itself begin with a minus or hold a `#`, so the longest reading that names a mod is taken. */
function readLine(raw: string, index: ModIndex): Line {
  const find = (text: string): ReturnType<ModIndex['find']> =>
    index.find(text.replace(/^"(.*)"$/, '$1').replace(/[/\\]$/, ''));
  const line = raw.trimEnd();
  const starts = [...line.matchAll(/(^|\s)#/g)].slice(0, 8).map(({ index }) => index);
  const readings = [line.length, ...starts.reverse()].map((end): Line => {
    const text = line.slice(0, end).trimEnd();
    const isDisabled = /^\s*-/.test(text) && !find(text.trim());
    const spelling = (isDisabled ? text.replace('-', '') : text).trim();
    return { text, comment: line.slice(text.length), spelling, isDisabled, ...find(spelling) };
  });
  return readings.find(({ mod }) => mod) ?? readings.at(-1)!;
}

const readLines = (text: string, index: ModIndex): Line[] =>
  (text === '' ? [] : text.trimEnd().split(/\r\n?|\n/)).map((line) => readLine(line, index));

function warnOfUnknown(lines: readonly Line[], { mods }: ModIndex): string[] {
  const unknown = lines.filter(({ mod, text, isDisabled }) => !mod && text !== '' && !isDisabled);
  const warnings = unknown.slice(0, MOST_WARNINGS).map(({ spelling }, at) => {
    const name = spelling.replace(/^id:/, '');
    const known = at < MOST_HINTS ? mods.flatMap((mod) => [mod.name, mod.ownId ?? stemOf(mod.name)]) : [];
    const nearest = nearestName(name, known);
    return `The load order names ${quote(name)}, which is not installed.${nearest ? ` Did you mean ${quote(nearest)}?` : ''}`;
  });
  const more = unknown.length - MOST_WARNINGS;
  return more > 0
    ? [...warnings, `The load order has ${more} more lines that name no installed mod.`]
    : warnings;
}

/** What the text says of the installed mods. */
export function parseLoadOrder(
  text: string,
  index: ModIndex,
): { choices: Choice[]; warnings: () => string[] } {
  const lines = readLines(text, index);
  const choices = lines.flatMap(({ target, spelling, isDisabled }) =>
    target ? { ...target, enabled: !isDisabled, isFirm: isDisabled && spelling === target.key } : [],
  );
  return { choices, warnings: () => warnOfUnknown(lines, index) };
}

/** The first spelling that reads back as the choice. A mod's own id is marked as one, so that no file's name can take it. */
function lineFor(choice: Choice, index: ModIndex, before: Line | undefined): string {
  const { key, copy, enabled } = choice;
  const mods = index.modsOf(choice);
  const hasOwnId = mods.some(({ ownId }) => ownId !== undefined);
  const usual = copy === undefined ? [hasOwnId ? key : key.replace(/^id:/, ''), key] : [copy];
  const kept = before && (enabled || !hasOwnId || copy !== undefined) ? [before.spelling] : [];
  const meansIt = (text: string): boolean => {
    const { mod, target, isDisabled } = readLine(text, index);
    const isOurs = target && (copy === undefined ? labelOf(target) === labelOf(choice) : mod === mods[0]);
    return isOurs === true && isDisabled !== enabled && !/[\r\n]/.test(text);
  };
  // An id would pass for the name of its highest version, and take the others with it.
  const spellings = [...(before?.target?.copy === copy ? kept : []), ...usual, `"${usual.at(-1)}"`];
  const line = spellings.map((text) => `${enabled ? '' : '-'}${text}${before?.comment ?? ''}`).find(meansIt);
  if (line !== undefined) return line;
  throw new VfsError('EINVAL', `No line can name the mod ${quote(mods[0].name)}. Rename it.`);
}

/** The lines for mods that are not installed now, with what has been chosen for those. */
function withAbsent(lines: Line[], absent: readonly Choice[]): Line[] {
  const choices = new Map(absent.map((choice) => [labelOf(choice), choice]));
  const unwritten = new Set(absent);
  const rewritten = lines.map((line) => {
    const choice = line.mod ? undefined : choices.get(labelOf({ key: keyIn(line.spelling) }));
    if (!choice) return line;
    unwritten.delete(choice);
    return {
      ...line,
      text: choice.enabled ? line.spelling : `-${line.spelling}`,
      isDisabled: !choice.enabled,
    };
  });
  const added = [...unwritten].filter(({ enabled, key }) => !enabled && !/[\r\n]|\s#/.test(key));
  return [
    ...rewritten,
    ...added.map(({ key }) => ({ text: `-${key}`, comment: '', spelling: key, isDisabled: true })),
  ];
}

/**
 * The lines of a text, rearranged to say `choices`. What lies above a mod's line moves with it, lines for absent mods
 * too. The heading, up to its last empty line, stays on top.
 */
export function rewriteLoadOrder(text: string, index: ModIndex, choices: readonly Choice[]): string[] {
  const isInstalled = (choice: Choice): boolean => index.modsOf(choice).length > 0;
  const absent = choices.filter((choice) => choice.copy === undefined && !isInstalled(choice));
  const lines = withAbsent(readLines(text, index), absent);
  const whole = (line: Line): string => line.text + line.comment;
  const first = lines.findIndex(({ mod }) => mod);
  const gap = lines.slice(0, first).findLastIndex((line) => whole(line) === '');
  const headingLength = first < 0 ? lines.length : gap < 0 ? first : gap + 1;

  const blocks = new Map<Mod, { above: string[]; line: Line }[]>();
  let above: string[] = [];
  for (const line of lines.slice(headingLength)) {
    if (!line.mod) {
      above.push(whole(line));
      continue;
    }
    (blocks.get(line.mod) ?? blocks.set(line.mod, []).get(line.mod)!).push({ above, line });
    above = [];
  }
  const notesOf = (block: { above: string[]; line: Line }): string[] =>
    block.line.comment ? [...block.above, block.line.comment.trim()] : block.above;

  // A line that disables an unknown id may mean a broken mod, and a new line for that mod would overrule it.
  const disablesUnknown = lines.some(({ mod, isDisabled }) => isDisabled && !mod);
  const body = choices.filter(isInstalled).flatMap((choice) => {
    const mods = index.modsOf(choice);
    const own = mods.flatMap((mod) => blocks.get(mod) ?? []);
    for (const mod of mods) blocks.delete(mod);
    const last = own.pop();
    const isUnknown = mods.every(({ fault, ownId }) => fault && ownId === undefined);
    if (isUnknown && disablesUnknown && !last && choice.enabled) return [];
    return [...own.flatMap(notesOf), ...(last?.above ?? []), lineFor(choice, index, last?.line)];
  });
  const orphans = [...blocks.values()].flat().flatMap(notesOf);
  return [...lines.slice(0, headingLength).map(whole), ...body, ...orphans, ...above];
}
