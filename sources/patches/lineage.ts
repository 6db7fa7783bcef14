import type { VfsError } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import type { ArchiveFacts } from '../../lib/plugins/archive-format.js';

/** What is known of an archive as a patch, or as the base of one. */
export interface Lineage extends Pick<ArchiveFacts, 'contentId' | 'baseId' | 'partial'> {
  /** For an archive that records no content id, once a check has worked it out. */
  computedId?: string;
  /** Whether `checkPatches` was told to take the patch on trust. */
  isTrusted?: boolean;
  /** For a patch that a game can do without, such as a mod. */
  optional?: {
    /** Whether a check fails for it all the same. */
    isRequired: boolean;
    /** Whether a source is a mod beside it. Those alone never show that the patch is for another game. */
    isBeside(source: FileSource): boolean;
    /** Told, in place of an error, that its base is missing or already includes it. */
    onMisfit(error: VfsError, isIncluded: boolean): void;
  };
}

/** Registered, since `import` and `require` each load a copy of the package. */
const LINEAGE = Symbol.for('jade-vfs.lineage');

/** The source's own record, which is empty unless it is an archive. */
export function lineageOf(source: FileSource): Lineage {
  if (!(LINEAGE in source)) Object.defineProperty(source, LINEAGE, { value: {} });
  return (source as FileSource & { [LINEAGE]: Lineage })[LINEAGE];
}

/** What stands for the content of a copy with only some files of its release. It is no patch's base. */
const PARTIAL = 'chosen files';

/** The content that a source has or, as a patch, leads to, where that is known. */
export function contentOf(source: FileSource): string | undefined {
  const { contentId, computedId, partial } = lineageOf(source);
  return partial ? PARTIAL : (contentId ?? computedId);
}
