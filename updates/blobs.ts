// The files of an archive, and which of them share their stored bytes.
import type { JpakEntry, JpakIndex } from '../formats/jpak/jpak-index.js';
import { FIRST_CHAIN } from '../formats/jpak/layout.js';

export function filesOf(index: JpakIndex): JpakEntry[] {
  const entries = Array.from({ length: index.table.count }, (_, number) => index.entry('', number));
  return entries.filter(({ number, kind }) => number > 0 && kind >= FIRST_CHAIN && !index.omits(number));
}

/** The files of each blob, in storage order. A file whose place is damaged comes alone, and first. */
export function blobsOf(index: JpakIndex): JpakEntry[][] {
  const blobs = new Map<string, { offset: number; files: JpakEntry[] }>();
  for (const file of filesOf(index)) {
    let offset = -file.number;
    try {
      ({ offset } = index.rangeOf(file));
    } catch {
      // Reading it says what is wrong.
    }
    const key = `${offset} ${file.size} ${file.kind}`;
    if (!blobs.get(key)?.files.push(file)) blobs.set(key, { offset, files: [file] });
  }
  return [...blobs.values()].sort((a, b) => a.offset - b.offset).map(({ files }) => files);
}
