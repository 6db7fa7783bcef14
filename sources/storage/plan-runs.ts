import type { ByteRange } from '../../lib/streams/virtual-stream.js';

/** Files that follow one another in an archive, and the ranges that hold them. */
export interface Run<File> {
  readonly files: File[];
  readonly ranges: ByteRange[];
}

/** How long a run may be, and how many unwanted bytes are worth reading to save a read. */
export interface RunShape {
  readonly size: number;
  readonly ranges: number;
  readonly gap: number;
}

/**
 * Puts the files that have a range in storage order, and cuts that into runs. A file that is too large for one gets a
 * run of its own, with no ranges.
 */
export function planRuns<File>(
  files: readonly File[],
  rangeOf: (file: File) => ByteRange | undefined,
  most: RunShape,
): Run<File>[] {
  const placed: { file: File; range: ByteRange }[] = [];
  for (const file of files) {
    const range = rangeOf(file);
    if (range) placed.push({ file, range });
  }
  const runs: Run<File>[] = [];
  let run: Run<File> | undefined;
  let last: ByteRange | undefined;
  let size = 0;
  for (const { file, range } of placed.sort((a, b) => a.range.offset - b.range.offset)) {
    const { offset, length } = range;
    if (length > most.size) {
      runs.push({ files: [file], ranges: [] });
      continue;
    }
    // The gap counts, so that no run is longer than it may be. Equal files share their bytes, and add none.
    const gap = last ? offset - last.offset - last.length : Infinity;
    const added = gap > most.gap ? length : Math.max(0, gap + length);
    if (!run || size + added > most.size || (gap > most.gap && run.ranges.length >= most.ranges)) {
      last = { offset, length };
      runs.push((run = { files: [file], ranges: [last] }));
      size = length;
      continue;
    }
    if (gap > most.gap) run.ranges.push((last = { offset, length }));
    else last!.length += added;
    run.files.push(file);
    size += added;
  }
  return runs;
}
