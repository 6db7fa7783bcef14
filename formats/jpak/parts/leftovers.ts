// The index section `left`: whose earlier contents still lie in a part that an update kept. Only `pack` reads it.
import { runtime } from '#runtime';
import { type Bytes, concat, encodeText } from '../../../lib/bytes/bytes.js';
import { RecordLayout } from '../../../lib/bytes/record-layout.js';

const ROW = new RecordLayout({ part: 'u32', owner: 'u32' });

/** Stands for a path. Two paths that share one only cost a part that is written again. */
export const ownerOf = (path: string): number => runtime.crc32(encodeText(path));

/** For each of `count` parts, the owners of what is left over in it. */
export function decodeLeftovers(section: Uint8Array = new Uint8Array(), count: number): Set<number>[] {
  const owners = Array.from({ length: count }, () => new Set<number>());
  for (let at = 0; at < section.length; at += ROW.size) {
    const { part, owner } = ROW.read(section, at);
    owners[part]?.add(owner);
  }
  return owners;
}

export function encodeLeftovers(owners: readonly ReadonlySet<number>[]): Bytes {
  return concat(owners.flatMap((inPart, part) => [...inPart].map((owner) => ROW.write({ part, owner }))));
}
