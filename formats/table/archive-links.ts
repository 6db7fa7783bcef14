import { quote } from '../../lib/errors.js';
import { type Limits, enforceLimit } from '../../lib/limits.js';
import { folderOf, joinPath } from '../../lib/paths/path.js';
import type { ArchiveEntry, ArchiveLink } from '../../lib/plugins/archive-format.js';

/** As on Linux. */
const MOST_HOPS = 40;
/** Links to folders of links multiply, so the steps of following them count as entries, past this many. */
const FREE_STEPS = 1_000_000;

interface Name {
  parent?: Name;
  children: Map<string, Name>;
  file?: ArchiveEntry;
  target?: string;
}

const splitName = (path: string): string[] => path.split(/[/\\]/).filter((part) => part && part !== '.');

/** Equal for two spellings of one path, such as `./a` and `a`. */
export const placeOf = (path: string): string => splitName(path).join('/');

/** The same bytes under another path. */
function alias(entry: ArchiveEntry, path: string): ArchiveEntry {
  return Object.create(entry, { path: { value: path } });
}

class LinkedTree {
  private readonly root: Name = { children: new Map() };
  private names = 0;
  private steps = 0;
  readonly entries: ArchiveEntry[] = [];
  readonly problems: string[] = [];

  constructor(private readonly limits: Limits) {}

  add(path: string): Name {
    enforceLimit(this.limits, 'pathLength', path.length);
    const parts = splitName(path);
    enforceLimit(this.limits, 'folderDepth', parts.length - 1);
    return parts.reduce((parent, part) => {
      if (!parent.children.has(part)) {
        enforceLimit(this.limits, 'entries', ++this.names);
        parent.children.set(part, { parent, children: new Map() });
      }
      return parent.children.get(part)!;
    }, this.root);
  }

  /** Shows at `path` whatever `name` is or leads to. `above` holds the folders that `path` lies in. */
  show(name: Name, path: string, above: readonly Name[]): void {
    this.spend(above.length);
    enforceLimit(this.limits, 'pathLength', path.length);
    const real = this.follow(name, { left: MOST_HOPS });
    if (!real || above.includes(real)) {
      const reason = real ? 'back to a folder that holds it' : 'to nothing in the archive';
      this.problems.push(`${quote(path)} is not mounted: it is a link that leads ${reason}.`);
    } else if (real.file) {
      this.entries.push(alias(real.file, path));
    } else {
      this.entries.push({ path, type: 'directory' });
      const folders = [...above, real];
      for (const [part, child] of real.children) this.show(child, joinPath(path, part), folders);
    }
  }

  private follow(name: Name | undefined, hops: { left: number }): Name | undefined {
    if (name?.target === undefined) return name;
    if (hops.left-- === 0 || /^([/\\]|[a-z]:|$)/i.test(name.target)) return undefined;
    const parts = splitName(name.target);
    this.spend(parts.length);
    return parts.reduce<Name | undefined>(
      (folder, part) => (part === '..' ? folder?.parent : this.follow(folder?.children.get(part), hops)),
      name.parent,
    );
  }

  private spend(steps: number): void {
    if ((this.steps += steps) > FREE_STEPS) enforceLimit(this.limits, 'entries', this.steps);
  }
}

/** The entries that links add: what each leads to, if that is inside the archive. The other links are problems. */
export function followLinks(
  entries: readonly ArchiveEntry[],
  links: readonly ArchiveLink[],
  limits: Limits,
): { entries: ArchiveEntry[]; problems: string[] } {
  const tree = new LinkedTree(limits);
  for (const entry of links.length > 0 ? entries : []) {
    tree.add(entry.path).file = entry.type === 'directory' ? undefined : entry;
  }
  for (const { path, target } of links) tree.add(path).target = target;
  for (const { path } of links) {
    const above = [];
    for (let folder: Name | undefined = tree.add(folderOf(path)); folder; folder = folder.parent) {
      above.push(folder);
    }
    tree.show(tree.add(path), path, above);
  }
  return tree;
}
