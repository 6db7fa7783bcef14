// The library's rule of what ships, asked before a build, so that the page shows no file that the archive will lack.
import type { OpenProject, Secret } from '../../index.js';
import { readAndClose, readNow } from '../../lib/streams/virtual-stream.js';
import { type PrivateFiles, SMALL_FILE } from '../../packer/shipping/private-files.js';
import { ruleFor } from '../../packer/shipping/rule.js';
import type { Objection } from '../../packer/shipping/withheld.js';

/** Tells which files of an open project are kept from players for safety. */
export class Withholding {
  /** Equal for two that judge alike. */
  readonly stamp: string;
  readonly #rule: PrivateFiles;

  constructor(
    private readonly open: OpenProject,
    secrets: Record<string, Secret>,
  ) {
    this.#rule = ruleFor(open.source, { secrets }).files;
    this.stamp = JSON.stringify([open.project.allow, Object.values(secrets)]);
  }

  byName(path: string): Objection | undefined {
    return this.#rule.byName(path);
  }

  byContents(path: string, size: number): Objection | undefined {
    if (!this.#rule.mustRead(path, size) || this.#rule.isAllowed(path)) return undefined;
    try {
      const start = readAndClose(this.open.source.open(`/${path}`), (file) => readNow(file, 0, SMALL_FILE));
      return this.#rule.byContents(path, start);
    } catch {
      // It is damaged, or lies at a URL. The build will judge it.
      return undefined;
    }
  }
}
