import { type Bytes, concat, encodeText } from '../../lib/bytes/bytes.js';
import { SECTION } from './layout.js';
import type { Sections } from './sections.js';

/** The reverse of `splitSections`. */
export function joinSections(sections: Sections): Bytes {
  return concat(
    [...sections].flatMap(([tag, bodies]) =>
      bodies.flatMap((body) => [SECTION.write({ tag: encodeText(tag), length: body.length }), body]),
    ),
  );
}
