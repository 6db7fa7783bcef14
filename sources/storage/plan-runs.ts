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
  /** A larger file belongs to a run, but not to its ranges. It is read by itself. */
  readonly file: number;
}

const FILES_PER_STEP = 1024;

/**
 * Puts the files that have a range in storage order, and cuts that into runs. While the ranges are looked up, it
 * yields `undefined` wherever the caller may pause.
 */
export function* planRuns<File>(
  files: readonly File[],
  rangeOf: (file: File) => ByteRange | undefined,
  most: RunShape,
): Generator<Run<File> | undefined, void> {
  // Objects that last until the sort would cost more in garbage collection than all the rest.
  const [offsets, lengths] = [new Float64Array(files.length), new Float64Array(files.length)];
  const placed: number[] = [];
  let run: Run<File> = { files: [], ranges: [] };
  for (let at = 0; at < files.length; at++) {
    const range = rangeOf(files[at]);
    if (!range) continue;
    offsets[at] = range.offset;
    lengths[at] = range.length;
    if (placed.push(at) % FILES_PER_STEP === 0) yield undefined;
  }
  let size = 0;
  for (const at of placed.sort((a, b) => offsets[a] - offsets[b])) {
    const offset = offsets[at];
    const length = lengths[at];
    const last = run.ranges.at(-1);
    // The gap counts, so that no run is longer than it may be. Equal files share their bytes, and add none.
    const gap = last ? offset - last.offset - last.length : Infinity;
    const added = gap > most.gap ? length : Math.max(0, gap + length);
    if (length > most.file) {
      run.files.push(files[at]);
    } else if (size + added > most.size || (gap > most.gap && run.ranges.length >= most.ranges)) {
      yield run;
      run = { files: [files[at]], ranges: [{ offset, length }] };
      size = length;
    } else {
      if (gap > most.gap) run.ranges.push({ offset, length });
      else last!.length += added;
      run.files.push(files[at]);
      size += added;
    }
  }
  if (run.files.length > 0) yield run;
}
