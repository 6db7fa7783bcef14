import { disk } from '#disk';
import { fold } from '../../lib/paths/fold.js';
import { Glob } from '../../lib/paths/glob.js';
import { LITTER } from '../../lib/paths/litter.js';
import { stampOf } from '../../io/disk/file-stream.js';
import { unlessMissing } from '../../io/disk/file-system.js';
import { compareNaturally } from './load-order.js';

/** Hidden files, unfinished downloads, and documents that happen to be ZIP files. */
const NEVER_MODS = [
  '.*',
  '*.{part,crdownload,download,tmp,bak,disabled}',
  '*.{docx,xlsx,pptx,odt,ods,odp,epub}',
  '*.asar.unpacked',
];

/** Contents decide what is mounted. The name only decides whether a file that is no archive is worth a warning. */
const MEANT_AS_ARCHIVE = /\.(jpak|zip|pk[34]|pak|wad|love|jar|asar|7z|rar|tar|gz|tgz)$/i;

/** Something that may be a mod. */
export interface Candidate {
  name: string;
  path: string;
  isFolder: boolean;
  /** False for a file that is passed over in silence if it is no archive, such as a readme. */
  isMeant: boolean;
  isEmpty?: boolean;
  /** Differs when an archive has been replaced. */
  stamp: string;
}

function describe(path: string, isMeant: boolean): Candidate {
  const name = disk.path.basename(path);
  try {
    // A link is followed wherever it leads, since that is how a modder installs a working copy.
    const stats = disk.fs.statSync(path);
    const isFolder = stats.isDirectory();
    return {
      name,
      path,
      isFolder,
      isMeant: isMeant || MEANT_AS_ARCHIVE.test(name),
      isEmpty: !isFolder && stats.size === 0,
      stamp: isFolder ? '' : stampOf(stats),
    };
  } catch {
    // Opening it reports why.
    return { name, path, isFolder: false, isMeant: true, stamp: '' };
  }
}

/** What lies in the folders, and the single `items`, in natural name order and with unique names. */
export function findCandidates(
  folders: readonly string[],
  items: readonly string[],
  pattern: Glob | undefined,
): Candidate[] {
  const never = new Glob([...LITTER, ...NEVER_MODS]);
  const inFolder = (folder: string): Candidate[] =>
    (unlessMissing(() => disk.fs.readdirSync(folder)) ?? [])
      .filter((name) => !never.matches(name) && (pattern?.matches(name) ?? true))
      .map((name) => describe(disk.path.join(folder, name), pattern !== undefined));
  const candidates = [...folders.flatMap(inFolder), ...items.map((item) => describe(item, true))];

  const taken = new Set<string>();
  for (const candidate of candidates.sort((a, b) => compareNaturally(a.name, b.name))) {
    const { name } = candidate;
    for (let number = 2; taken.has(fold(candidate.name)); number++) candidate.name = `${name} (${number})`;
    taken.add(fold(candidate.name));
  }
  return candidates;
}
