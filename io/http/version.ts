// Tells one deployment of a file from the next.
import { VfsError } from '../../lib/errors.js';
import { JPAK_SIGNATURE } from '../../lib/bytes/signatures.js';
import type { Answer } from './http-client.js';

/** What a server says of a file. Across origins a server may hide any of it. */
export interface Version {
  size: number;
  tag?: string;
  modified?: string;
  /** Such a file's own checksums tell its builds apart, so `tag` and `modified` decide nothing. */
  isJpak?: boolean;
  /** In a cache's record: the host sent all of it in place of a range. */
  comesWhole?: boolean;
}

/** The version that an answer comes from. */
export function versionOf({ headers }: Answer, size: number): Version {
  // Servers mark the tag of a compressed answer, but the file is the same.
  const tag = headers.get('ETag')?.replace(/^W\/|-(gzip|br|zstd)(?="$)/g, '');
  return { size, tag, modified: headers.get('Last-Modified') ?? undefined };
}

/** Compares what both versions say. */
export function isSameVersion(known: Version, seen: Version): boolean {
  if (seen.size >= 0 && seen.size !== known.size) return false;
  if (known.tag && seen.tag) return known.tag === seen.tag;
  return !known.modified || !seen.modified || known.modified === seen.modified;
}

/** Whether a file that begins so is a .jpak. Its last bytes differ from build to build, and every read is checked. */
export function isJpak(head: Uint8Array): boolean {
  return JPAK_SIGNATURE.every((byte, at) => head[at] === byte);
}

export const isZip = (head: Uint8Array): boolean => String.fromCharCode(head[0], head[1]) === 'PK';

/** Whether bytes of another build of the same size would be noticed: by the headers, or a .jpak's or ZIP's checksums. */
export function showsChanges({ tag, modified }: Version, head: Uint8Array): boolean {
  return Boolean(tag || modified) || isJpak(head) || isZip(head);
}

/** The error for an answer from another version of the file. */
export function changed(): VfsError {
  return new VfsError('ERR_VFS_CHANGED', 'The file on the server was replaced or removed. Open it again.');
}
