import { corrupt } from '../../lib/errors.js';
import { MOST_SECTIONS, SECTION } from './layout.js';

/** The bodies of sections by their tag, in their order. */
export type Sections = ReadonlyMap<string, Uint8Array[]>;

/** Unknown tags are passed over: what a reader must understand has a feature flag. */
export function splitSections(bytes: Uint8Array): Sections {
  const sections = new Map<string, Uint8Array[]>();
  for (let offset = 0, count = 1; offset < bytes.length; count++) {
    if (count > MOST_SECTIONS) throw corrupt('The index has too many sections');
    const { tag, length } = SECTION.read(bytes, offset);
    const start = offset + SECTION.size;
    offset = start + length;
    if (offset > bytes.length) throw corrupt('A section of the index is cut short');
    const name = String.fromCharCode(...tag);
    if (!sections.has(name)) sections.set(name, []);
    sections.get(name)!.push(bytes.subarray(start, offset));
  }
  return sections;
}
