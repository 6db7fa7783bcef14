// Paths on disk as people write them in a configuration, often on another system than the one that reads it.
import { disk } from '#disk';
import { VfsError, quote } from '../lib/errors.js';
import { nearestName } from '../lib/paths/nearest-name.js';
import { fold } from '../lib/paths/fold.js';
import { absolutePath } from '../io/disk/file-system.js';

/** The first part of a path that does not exist, the folder that lacks it, what that holds, and the parts after. */
interface Gap {
  folder: string;
  name: string;
  siblings: string[];
  rest: string[];
}

function gapIn(path: string): Gap | undefined {
  const parts: string[] = [];
  let folder = path;
  for (
    ;
    !disk.fs.existsSync(folder) && folder !== disk.path.dirname(folder);
    folder = disk.path.dirname(folder)
  ) {
    parts.unshift(disk.path.basename(folder));
  }
  if (parts.length === 0) return undefined;
  try {
    return { folder, name: parts[0], siblings: disk.fs.readdirSync(folder), rest: parts.slice(1) };
  } catch {
    // It is an archive, or may not be listed. Whoever opens the path says what is wrong with it.
    return undefined;
  }
}

function inStoredSpelling(path: string): string {
  const gap = gapIn(path);
  if (!gap || gap.siblings.includes(gap.name)) return path;
  const spellings = gap.siblings.filter((name) => fold(name) === fold(gap.name));
  return spellings.length === 1
    ? inStoredSpelling(disk.path.join(gap.folder, spellings[0], ...gap.rest))
    : path;
}

/** Makes a path absolute. As on Windows, `\` separates, and letter case counts only where it tells two names apart. */
export function resolveWrittenPath(folder: string, written: string): string {
  if (/^file:/i.test(written)) return inStoredSpelling(absolutePath(written));
  if (!disk.isWindows && /^[a-z]:[/\\]/i.test(written)) {
    throw new VfsError('ENOENT', `This system has no drive for ${quote(written)}. Use a relative path.`);
  }
  return inStoredSpelling(disk.path.resolve(folder, written.replaceAll('\\', '/')));
}

/** For a path that does not exist: the one that was most likely meant. */
export function nearestPath(path: string): string | undefined {
  const gap = gapIn(path);
  const nearest = gap && nearestName(gap.name, gap.siblings);
  return nearest && nearest !== gap.name ? disk.path.join(gap.folder, nearest, ...gap.rest) : undefined;
}
