// Files that a cache took over from earlier versions. They are read as if they lay after the archive's own end.
import { Column } from '../../formats/jpak/column.js';
import type { JpakIndex } from '../../formats/jpak/jpak-index.js';
import { FIRST_CHAIN } from '../../formats/jpak/layout.js';
import { Placements } from '../../formats/jpak/placements.js';
import { splitSections } from '../../formats/jpak/sections.js';
import type { Copy } from './cached-url.js';
import type { HttpStream } from '../../io/http/http-stream.js';
import { type Span, merged, spanOf } from '../../lib/bytes/spans.js';

/** Where the files lie that have not moved. One that is out of place fails when it is read. */
function unmovedSpans(index: JpakIndex): Span[] {
  const spans: Span[] = [];
  for (let number = 1; number < index.table.count; number++) {
    const file = index.entry('', number);
    try {
      if (file.kind >= FIRST_CHAIN && !index.moved!.has(number)) spans.push(spanOf(index.rangeOf(file)));
    } catch {
      continue;
    }
  }
  return merged(spans);
}

/** The table has the columns of `Placements`, and `klen`: one more than a kept file's stored length. */
export async function useKeptFiles(index: JpakIndex, stream: HttpStream, copy: Copy): Promise<void> {
  const table = await copy.readKeptTable();
  if (!table) return;
  const { downloader } = stream;
  const { items } = copy.kept!;
  const { count } = index.table;
  const origin = index.data.size;
  const end = items.reduce((sum, { length }) => sum + length, origin);
  const sections = splitSections(table);
  const [starts, lengths] = ['strt', 'klen'].map((tag) => new Column(sections.get(tag)?.[0], count));
  copy.file.append(origin, items);
  index.data = stream.upTo(end);
  index.moved = {
    placements: new Placements(count, sections, origin, end),
    // A file whose bytes have been evicted since is in its own place again, on the server.
    has(entry) {
      const [offset, length] = [origin + starts.get(entry), lengths.get(entry) - 1];
      return (
        length >= 0 &&
        downloader.lacking(spanOf({ offset, length }), (piece) => piece.isPreloaded).length === 0
      );
    },
  };
  let wanted: Span[] | undefined;
  downloader.wanted = () => (wanted ??= unmovedSpans(index));
}
