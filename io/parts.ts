// What the readers of an archive's parts share, on disk and over HTTP.
import { PART_SIGNATURE } from '../lib/bytes/signatures.js';
import type { Span } from '../lib/bytes/spans.js';
import { VfsError, corrupt, quote } from '../lib/errors.js';
import type { Part } from '../lib/plugins/publishing.js';

/** A part, with the offsets that its contents have when they follow the head and the parts before it. */
export type PlacedPart = Part & Span;

export function placeParts(parts: readonly Part[], headSize: number): PlacedPart[] {
  let end = headSize;
  return parts.map((part) => ({ ...part, start: end, end: (end += part.size) }));
}

/** It is not `ENOENT`, which would say that the file being read is not in the archive. That is its `cause`. */
export function missingPart(location: string, cause: unknown): VfsError {
  const advice =
    'Put all parts beside the head. If a newer version has been published, open the archive again.';
  return new VfsError('ERR_VFS_CORRUPT', `The part ${quote(location)} is missing. ${advice}`, { cause });
}

export function wrongPart(location: string, part: Part, size: number): VfsError {
  return corrupt(
    `The part ${quote(location)} has ${size} bytes, and should have ${PART_SIGNATURE.length + part.size}`,
  );
}
