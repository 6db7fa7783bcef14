import { VfsError } from '../lib/errors.js';
import type { ArchiveContext } from '../lib/plugins/archive-format.js';
import { type VirtualStream, readSoon } from '../lib/streams/virtual-stream.js';
import { HEAD_SIZE, type Identity, identify } from './signatures.js';

const ARCHIVES: Partial<Record<Identity['kind'], string>> = { '7z': '7z', rar: 'RAR', tar: 'tar' };
const REPACK = 'Unpack it into a folder, or pack it again as a ZIP.';

function describe({ kind, isPartial }: Identity, hasPlugin: boolean): string {
  const name = ARCHIVES[kind];
  if (isPartial) {
    const what = kind === '7z' ? 'cut short, or the first part of a split one' : 'one part of a split one';
    return `It is a ${name} archive that is ${what}. Get all of it, and unpack it into a folder.`;
  }
  const what = name ? `It is a ${name} archive` : `It is compressed with ${kind}, as a compressed tar is`;
  if (kind === 'zstandard') return `${what}, and that method is not supported. ${REPACK}`;
  if (hasPlugin && !name) return `It is compressed with ${kind}, but holds no tar archive.`;
  return `${what}, which needs the plugin jade-vfs/libarchive. ${REPACK}`;
}

/**
 * Throws, with its name, for a kind of archive that no format has taken. Such a one may end with a ZIP that it stores
 * as it is, which must not be taken for the whole.
 */
export async function refuseUnread(archive: VirtualStream, context: ArchiveContext): Promise<void> {
  const head = await readSoon(archive, 0, HEAD_SIZE, context);
  const identity = identify(head, archive.size);
  if (!identity) return;
  const hasPlugin = context.plugins.formats.some(({ id }) => id === 'tar');
  // Any file may be compressed, so it may be no archive at all.
  const details = ARCHIVES[identity.kind] ? {} : { cause: { code: 'ERR_NOT_AN_ARCHIVE', head } };
  throw new VfsError('ERR_VFS_UNSUPPORTED', describe(identity, hasPlugin), details);
}
