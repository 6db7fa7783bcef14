import { VfsError, quote } from '../../lib/errors.js';
import { type Limits, enforceLimit, resolveLimits } from '../../lib/limits.js';

/** The projects around one that is being opened, whether they name it as an input or through a configuration. */
export class ProjectNesting {
  /** `outer` are their files, one inside the other. `opened` is shared by all that the outermost leads to. */
  constructor(
    private readonly outer: readonly string[] = [],
    private readonly opened = { count: 0 },
  ) {}

  /** The nesting for a project that is opened from here. */
  enter(path: string, limits: Partial<Limits> | undefined): ProjectNesting {
    if (this.outer.includes(path))
      throw new VfsError('ERR_VFS_CONFIG', `The project ${quote(path)} is an input of itself.`, { path });
    enforceLimit(resolveLimits(limits), 'nestedProjects', ++this.opened.count);
    return new ProjectNesting([...this.outer, path], this.opened);
  }
}
