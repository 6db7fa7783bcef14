import type { VfsError } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import type { Found } from '../../lib/found.js';
import type { Warning } from '../../lib/source-values.js';
import { MemorySource } from '../memory/memory-source.js';
import { NameTreeSource } from '../memory/name-tree-source.js';

/** Has no files, and gives the browser's refusal for each write. */
class RefusingSource extends NameTreeSource<Found> {
  constructor(
    private readonly refusal: VfsError,
    setup: { name: string; writable: boolean },
  ) {
    super(setup);
  }

  protected openFound(): never {
    throw this.refusal;
  }

  protected override createFile(): never {
    throw this.refusal;
  }

  protected override replaceAtOnce(): never {
    throw this.refusal;
  }
}

/** What a game gets in the place of a database that the browser refuses. */
export function standIn(
  refusal: VfsError,
  database: string,
  options: { name?: string; writable?: boolean; ifRefused?: string; onWarning?: (warning: Warning) => void },
): FileSource {
  const { name = database, writable = true, onWarning = ({ message }) => console.warn(message) } = options;
  const inMemory = options.ifRefused === 'memory';
  const result = inMemory
    ? `what is saved in "${name}" lasts only until the page closes`
    : `nothing can be saved in "${name}"`;
  onWarning({ message: `The browser refuses storage, so ${result}.`, source: name, cause: refusal });
  return inMemory
    ? new MemorySource({}, { name, writable })
    : new RefusingSource(refusal, { name, writable });
}
