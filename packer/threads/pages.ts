// Blobs travel from a worker in pages of one size, which go back to it once they are written. New memory for every
// batch would cost a page fault for every 4 KiB, and have the writer's whole heap collected for every 64 MiB.
import { type Bytes, allocate } from '../../lib/bytes/bytes.js';

const PAGE_SIZE = 256 * 1024;

/** Copies the chunks, one after the other, into pages. It takes those from `free` while there are any. */
export function fillPages(chunks: readonly Uint8Array[], free: Bytes[]): Bytes[] {
  const pages: Bytes[] = [];
  let filled = PAGE_SIZE;
  for (let rest of chunks) {
    while (rest.length > 0) {
      if (filled === PAGE_SIZE) {
        pages.push(free.pop() ?? allocate(PAGE_SIZE));
        filled = 0;
      }
      const part = rest.subarray(0, PAGE_SIZE - filled);
      pages.at(-1)!.set(part, filled);
      filled += part.length;
      rest = rest.subarray(part.length);
    }
  }
  return pages;
}

/** The bytes from `start` to `end` of what `fillPages` was given, where they lie. */
export function partsOfPages(pages: readonly Bytes[], start: number, end: number): Bytes[] {
  const parts: Bytes[] = [];
  for (let at = start; at < end; at += parts.at(-1)!.length) {
    const from = at % PAGE_SIZE;
    parts.push(pages[(at - from) / PAGE_SIZE].subarray(from, from + end - at));
  }
  return parts;
}
