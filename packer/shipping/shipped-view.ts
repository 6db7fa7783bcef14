// The rule for what ships, for a server: each file is judged when it is asked for, and again when it has changed.
import type { FileSource } from '../../lib/file-source.js';
import type { Admission, MountOptions } from '../../lib/mount-options.js';
import { folderOf, formatPath } from '../../lib/paths/path.js';
import { type StoredEntry, fileAt } from '../../lib/services/stored-entry.js';
import type { Warning } from '../../lib/source-values.js';
import { readAndClose, readNow } from '../../lib/streams/virtual-stream.js';
import { Vfs } from '../../lib/vfs.js';
import { type PrivateFiles, SMALL_FILE } from './private-files.js';
import { type RuleOptions, ruleFor } from './rule.js';
import { type Objection, warningOf } from './withheld.js';

/** For `shippedView`. */
export interface ViewOptions extends RuleOptions {
  /** Told once of each thing that is left out. */
  onWarning?: ((warning: Warning) => void) | undefined;
  /** A server's own rule, which `allow` does not lift. It is asked for files whose names pass. */
  denies?(path: string, pathOnDisk: string | undefined): boolean;
}

function startOf(file: StoredEntry): Uint8Array | undefined {
  try {
    return readAndClose(file.open(), (stream) => readNow(stream, 0, SMALL_FILE));
  } catch {
    // It lies at a URL, where others can read it already, or reading it will fail for the page too.
    return undefined;
  }
}

class Sieve {
  readonly #rule: PrivateFiles;
  readonly #warned = new Set<string>();

  constructor(
    rule: PrivateFiles,
    private readonly options: ViewOptions,
  ) {
    this.#rule = rule;
  }

  admissionTo(holder: FileSource): Admission {
    /** By path, the version of each file whose contents have passed. */
    const passed = new Map<string, unknown>();
    return (path, type, ownPath) => {
      if (type === 'deleted') return true;
      for (let part = path; part !== ''; part = folderOf(part))
        if (!this.#passes(this.#rule.byName(part), part, holder)) return false;
      const own = `/${ownPath}`;
      if (type !== 'file' || !isFile(holder, own)) return true;
      const file = fileAt(holder, own);
      if (this.options.denies?.(path, file.realPath)) return false;
      const { size = 0, version } = file.found!;
      if (version !== undefined && passed.get(path) === version) return true;
      const start = this.#rule.mustRead(path, size) && !this.#rule.isAllowed(path) && startOf(file);
      if (start && !this.#passes(this.#rule.byContents(path, start), path, holder)) return false;
      passed.set(path, version);
      return true;
    };
  }

  #passes(objection: Objection | undefined, path: string, { name }: FileSource): boolean {
    if (objection && !this.#warned.has(path)) {
      this.#warned.add(path);
      this.options.onWarning?.(warningOf({ ...objection, path: formatPath(path), source: name }));
    }
    return !objection;
  }
}

/** A listing may have a name that is gone by now, or that no path reaches. */
function isFile(source: FileSource, path: string): boolean {
  try {
    return source.stat(path)?.type === 'file';
  } catch {
    return false;
  }
}

/** The mount option under which only what ships of a source shows. */
export function shippedOf(source: FileSource, options: ViewOptions): Pick<MountOptions, 'sift'> {
  const { files, ships, withheld } = ruleFor(source, options);
  for (const layer of withheld) options.onWarning?.(warningOf(layer));
  const sieve = new Sieve(files, options);
  return { sift: (holder) => (ships(holder) ? sieve.admissionTo(holder) : undefined) };
}

/** What ships of a source, as it is at each moment. Closing the view leaves the source open. */
export function shippedView(source: FileSource, options: ViewOptions): Vfs {
  const view = new Vfs({ name: source.name });
  view.mount(source, { ...shippedOf(source, options), keepOpen: true, anonymous: true });
  return view;
}
