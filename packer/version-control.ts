import { quote } from '../lib/errors.js';
import { formatPath, nameOf } from '../lib/paths/path.js';
import type { Warning } from '../lib/source-values.js';

/** Of Git, Subversion, Mercurial, Bazaar, Jujutsu, Pijul, Darcs, Plastic and CVS. In a submodule, `.git` is a file. */
const NAMES = new Set(['.git', '.svn', '.hg', '.bzr', '.jj', '.pijul', '_darcs', '.plastic', 'CVS']);

/** One warning for each kind of version-control folder among the entries, since some kinds lie in every folder. */
export function versionControlWarnings(entries: readonly { path: string; type: string }[]): Warning[] {
  const firstByName = new Map<string, string>();
  for (const { path, type } of entries) {
    const name = nameOf(path);
    if (type !== 'deleted' && NAMES.has(name) && !firstByName.has(name)) firstByName.set(name, path);
  }
  return [...firstByName].map(([name, path]) => ({
    message:
      `${quote(path)} belongs to version control, and goes into the archive with any history that it holds. ` +
      `To leave it out, add ${quote(name)} to "exclude", or use --exclude ${name}.`,
    path: formatPath(path),
  }));
}
