// The load-order file: one name a line, and the last wins. `-name` disables a mod and `#` starts a comment.
import { disk } from '#disk';
import { encodeText } from '../../lib/bytes/bytes.js';
import { toText, unicodeFormOf } from '../../lib/bytes/text.js';
import { VfsError, explain, quote } from '../../lib/errors.js';
import { type Limits, enforceLimit } from '../../lib/limits.js';
import { fold } from '../../lib/paths/fold.js';
import { nearestName } from '../../lib/paths/nearest-name.js';
import { AtomicOutput } from '../../io/disk/atomic-output.js';
import { eventualRealPath, unlessMissing } from '../../io/disk/file-system.js';
import { indexByName, stemOf } from './mod-names.js';
import type { Declared } from './resolve-mods.js';

/** Finding the nearest name looks at every mod, so only this many lines get a hint. */
const MOST_HINTS = 20;
/** Lines that name no mod get a warning each up to this many, and then one for all the rest. */
const MOST_WARNINGS = 100;

/** One line of the file, which is `text` and then `comment`. */
interface Line {
  text: string;
  comment: string;
  /** The name of the installed mod that it means. */
  name?: string;
  isDisabled?: boolean;
}

/** One with a fault of its own has no known id. */
type Installed = Declared & { fault?: unknown };

/** What the file says. */
export interface LoadOrder {
  names: string[];
  disabled: Set<string>;
  warnings: string[];
}

/** A name may itself begin with a minus or hold a `#`, so the longest reading that names a mod is taken. */
function lineReader(mods: readonly Declared[]): (line: string) => Line {
  const find = indexByName(mods);
  const named = (text: string): string | undefined =>
    find(
      text
        .trim()
        .replace(/^"(.*)"$/, '$1')
        .replace(/[/\\]$/, ''),
    )?.name;
  return (raw) => {
    const line = raw.trimEnd();
    const starts = [...line.matchAll(/(^|\s)#/g)].slice(0, 8).map(({ index }) => index);
    const readings = [line.length, ...starts.reverse()].map((end): Line => {
      const text = line.slice(0, end).trimEnd();
      const isDisabled = !named(text) && /^\s*-/.test(text);
      const name = named(isDisabled ? text.replace('-', '') : text);
      return { text, comment: line.slice(text.length), name, isDisabled };
    });
    return readings.find(({ name }) => name !== undefined) ?? readings.at(-1)!;
  };
}

function readBytes(path: string, limits: Limits): Uint8Array {
  try {
    const stats = unlessMissing(() => disk.fs.statSync(path));
    if (stats?.isDirectory())
      throw new VfsError('EISDIR', 'It is a folder, and must be a text file. Remove or rename the folder.');
    enforceLimit(limits, 'loadOrderSize', stats?.size ?? 0);
    return unlessMissing(() => disk.fs.readFileSync(path)) ?? new Uint8Array();
  } catch (error) {
    throw explain(error, `Cannot read the load order ${quote(path)}`, { path });
  }
}

const splitLines = (text: string): string[] => (text === '' ? [] : text.trimEnd().split(/\r\n?|\n/));

/** Of the files beside it that were meant as it. Windows hides `.txt`, so people type it a second time. */
function warnOfMisnamed(path: string): string[] {
  const [folder, own] = [disk.path.dirname(path), disk.path.basename(path)];
  const keyOf = (name: string): string => fold(name).replace(/[-_ ]/g, '');
  const keys = [keyOf(own), `${keyOf(own)}.txt`];
  let names: string[];
  try {
    names = disk.fs.readdirSync(folder).filter((name) => keys.includes(keyOf(name)));
  } catch {
    // The order needs no folder that can be listed.
    return [];
  }
  // On a disk that ignores case, the file is read under any spelling.
  const spelling =
    names.includes(own) || !disk.fs.existsSync(path) ? own : names.find((name) => fold(name) === fold(own));
  return names
    .filter((name) => name !== spelling)
    .map((name) => `${quote(name)} is not read: the load order must be named ${quote(own)}.`);
}

/** Reads the file, which need not exist, against the installed mods. */
export function readLoadOrder(path: string, mods: readonly Declared[], limits: Limits): LoadOrder {
  const lines = splitLines(toText(readBytes(path, limits))).map(lineReader(mods));
  const listed = new Map<string, boolean | undefined>();
  const warnings: string[] = [];
  let unknown = 0;
  for (const { text, name, isDisabled } of lines) {
    if (name !== undefined) {
      listed.delete(name);
      listed.set(name, isDisabled);
    } else if (text !== '' && !isDisabled && ++unknown <= MOST_WARNINGS) {
      const known = warnings.length < MOST_HINTS ? mods.flatMap((mod) => [mod.name, stemOf(mod.name)]) : [];
      const nearest = nearestName(text.trim(), known);
      const hint = nearest ? ` Did you mean ${quote(nearest)}?` : '';
      warnings.push(`The load order names ${quote(text.trim())}, which is not installed.${hint}`);
    }
  }
  if (unknown > MOST_WARNINGS)
    warnings.push(`The load order has ${unknown - MOST_WARNINGS} more lines that name no installed mod.`);
  const names = [...listed.keys()];
  return {
    names,
    disabled: new Set(names.filter((name) => listed.get(name))),
    warnings: [...warnOfMisnamed(path), ...warnings],
  };
}

/** What lies above a mod's line moves with it. The file's heading, up to its last empty line, stays on top. */
function rearrange(old: string[], mods: readonly Installed[], disabled: ReadonlySet<string>): string[] {
  const read = lineReader(mods);
  const lines = old.map(read);
  const first = lines.findIndex(({ name }) => name !== undefined);
  const opening = first < 0 ? old.length : first;
  const gap = old.slice(0, opening).findLastIndex((line) => line.trim() === '');
  const headingLength = first < 0 || gap < 0 ? opening : gap + 1;

  const blocks = new Map<string, { above: string[]; line: Line }>();
  let above: string[] = [];
  for (const line of lines.slice(headingLength)) {
    if (line.name === undefined) {
      above.push(line.text + line.comment);
      continue;
    }
    const twin = blocks.get(line.name);
    const kept = twin ? [...twin.above, ...[twin.line.comment.trim()].filter(Boolean)] : [];
    blocks.set(line.name, { above: [...kept, ...above], line });
    above = [];
  }

  const lineFor = (name: string, before?: Line): string => {
    const isDisabled = disabled.has(name);
    const spelling = before?.isDisabled ? before.text.replace('-', '') : before?.text;
    const line = [spelling?.trim() ?? name, name, `"${name}"`]
      .map((text) => `${isDisabled ? '-' : ''}${text}${before?.comment ?? ''}`)
      .find((text) => read(text).name === name && read(text).isDisabled === isDisabled);
    if (line !== undefined && !/[\r\n]/.test(line)) return line;
    throw new VfsError('EINVAL', `No line can name the mod ${quote(name)}. Rename it.`);
  };
  // A line that disables an unknown id may mean a broken mod, and a new line for that mod would overrule it.
  const disablesUnknown = lines.some(({ name, isDisabled }) => isDisabled && name === undefined);
  const getsLine = ({ name, fault }: Installed): boolean =>
    !(fault && disablesUnknown) || blocks.has(name) || disabled.has(name);
  const body = mods
    .filter(getsLine)
    .flatMap(({ name }) => [...(blocks.get(name)?.above ?? []), lineFor(name, blocks.get(name)?.line)]);
  return [...old.slice(0, headingLength), ...body, ...above];
}

/** Replaces the file atomically. Its comments stay, and so do the lines of mods that are not installed now. */
export async function writeLoadOrder(
  path: string,
  mods: readonly Installed[],
  disabled: ReadonlySet<string>,
  limits: Limits,
): Promise<void> {
  const bytes = readBytes(path, limits);
  try {
    const text = toText(bytes);
    const end = text.includes('\r\n') ? '\r\n' : '\n';
    const lines = rearrange(splitLines(text), mods, disabled).map((line) => line + end);
    const saved = encodeText((unicodeFormOf(bytes) ? '\ufeff' : '') + lines.join(''));
    // The next start would refuse it.
    enforceLimit(limits, 'loadOrderSize', saved.length);
    const output = new AtomicOutput(disk.fs, eventualRealPath(disk.fs, path));
    await output.write(saved);
    await output.close();
  } catch (error) {
    throw explain(error, `Cannot save the load order ${quote(path)}`, { path });
  }
}
